package openstack

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestOnceOutlivesTheCallerThatStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var once Once
		first, giveUp := context.WithCancel(t.Context())
		outcomes := make(chan error)
		for _, ctx := range []context.Context{first, t.Context()} {
			go func() {
				_, err := once.Do(ctx, func(ctx context.Context) error {
					if ctx == first {
						<-ctx.Done()
					}
					return ctx.Err()
				})
				outcomes <- err
			}()
			synctest.Wait()
		}
		giveUp()
		if a, b := <-outcomes, <-outcomes; (a == nil) == (b == nil) {
			t.Errorf("the callers got %v and %v, want only the first to fail", a, b)
		}
		if fresh, err := once.Do(t.Context(), func(context.Context) error { return errors.New("ran again") }); fresh || err != nil {
			t.Errorf("a later caller got %v, %v", fresh, err)
		}
	})
}

func TestWhatIsDoneIsDoneForACallerOutOfTime(t *testing.T) {
	var once Once
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	for range 100 {
		if _, err := once.Do(ctx, func(context.Context) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
}
