package plan

import (
	"fmt"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// problem is a diagnostic that has been reported, and may still be added to.
type problem struct{ d *diag.Diagnostic }

func (r problem) hint(format string, args ...any) { r.d.Hint = fmt.Sprintf(format, args...) }

func (p *planner) report(problems ...*diag.Diagnostic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = append(p.problems, problems...)
}

func (p *planner) errorf(code diag.Code, at source.Range, format string, args ...any) problem {
	d := diag.Errorf(code, at, format, args...)
	p.report(d)
	return problem{d}
}

func (p *planner) warnf(code diag.Code, at source.Range, format string, args ...any) problem {
	warning := p.errorf(code, at, format, args...)
	warning.d.Severity = diag.Warning
	return warning
}

// cloudFailure reports what a driver returned, about a subject if there is one.
func (p *planner) cloudFailure(at source.Range, subject string, err error) problem {
	// A mistake in clouds.yaml has a place and a hint of its own.
	if own, ok := err.(*diag.Diagnostic); ok && (own.Range.IsValid() || subject == "") { //nolint:errorlint // an error that wraps one has words of its own
		reported := p.errorf(own.Code, own.Range, "%s", p.Secrets.Scrub(own.Message))
		reported.d.Hint, reported.d.Private = p.Secrets.Scrub(own.Hint), own.Private
		return reported
	}
	if subject != "" {
		subject += ": "
	}
	return p.errorf(diag.CloudFailure, at, "%s%s", subject, p.Secrets.Scrub(err.Error()))
}
