package apply

import "github.com/stackc/stackc/runtime/driver"

// prepare lets a driver generate what its create will send. The intent then makes that durable.
func (t *task) prepare() (err error) {
	if generator, ok := t.driver.(driver.Generator); ok && t.op.IsNew {
		t.object.Attributes, err = generator.Generate(t.request())
		t.plan.Secrets.Add(t.object.Attributes)
	}
	return err
}

func (t *task) finishBuild() error {
	finisher, ok := t.driver.(driver.Finisher)
	if !ok {
		return nil
	}
	return t.retry(true, func() error { return finisher.Finish(t.requests, t.request()) })
}

func (t *task) tidy() error {
	tidier, ok := t.driver.(driver.Tidier)
	if !ok {
		return nil
	}
	object := t.object.Ref()
	object.Inputs = t.object.Inputs.Masked
	return t.retry(true, func() error { return tidier.Tidy(t.requests, object) })
}
