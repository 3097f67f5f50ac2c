package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/simulation"
)

// runFlags are those of the commands that change a cloud.
type runFlags struct {
	yes, json bool
	// afterFailure says what follows a failure, if that is not the next run.
	afterFailure string
	// cautious is set for a run that may have to be undone.
	cautious bool
}

func (f *runFlags) define(flags *pflag.FlagSet) {
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before deleting, replacing or restarting")
	flags.BoolVar(&f.json, "json", false, "write each event as a line of JSON")
}

const guestNotice = "No server boots in the simulator, so stackc plays the guest: each wait gets a made-up success, with no data.\n"

// carryOut shows a plan, gets consent if it needs it, and applies it.
func (a *app) carryOut(s session, f runFlags) error {
	if s.plan.StoresSecrets() {
		if err := s.stack.CheckCanSeal(); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
	}
	// A list of creates would only repeat the progress that follows.
	if slices.ContainsFunc(s.plan.Changes(), func(op *plan.Operation) bool { return op.Action != plan.Create }) {
		a.err.Plan(s.plan)
	}
	a.err.Printf("%s\n", show.PlanSummary(s.plan, nil))
	if err := s.checkReleased(); err != nil {
		return err
	}
	if s.plan.Destructive() && !f.yes {
		if err := a.confirm("this deletes or restarts something"); err != nil {
			return err
		}
	}

	if _, simulated := s.cloud.(*simulation.Site); simulated && simulation.AwaitsGuest(s.plan) {
		a.err.Printf(guestNotice)
	}

	start := time.Now()
	ended, err := a.apply(s, f)
	if err != nil {
		a.err.Printf("\n")
		a.err.Error(err)
		next := "What was done is recorded, and the next run carries on from it."
		if f.afterFailure != "" && !errors.Is(err, apply.ErrStopped) && s.stack.Err() == nil {
			next = f.afterFailure
		}
		a.err.Printf("%d done, %d failed, %d left, in %s. %s\n",
			ended[apply.Done], ended[apply.Failed], ended[apply.Skipped], show.Duration(time.Since(start)), next)
		return errors.Join(failed, err)
	}
	if ended[apply.Done] > 0 {
		a.err.Printf("Done in %s.\n", show.Duration(time.Since(start)))
	}
	return nil
}

// apply runs the plan under the user's eyes. The first Ctrl-C stops it in good
// order, and the second at once.
func (a *app) apply(s session, f runFlags) (map[apply.EventKind]int, error) {
	ctx, abandon := context.WithCancel(context.Background())
	defer abandon()
	console := a.err
	if f.json {
		// The events would tear a block that is redrawn on the same screen.
		console.Size = nil
	}
	progress := show.StartProgress(console)
	stop, interrupts := make(chan struct{}), a.CatchInterrupts()
	interrupted := func() bool {
		select {
		case <-interrupts:
			return true
		case <-ctx.Done():
			return false
		}
	}
	go func() {
		if interrupted() {
			close(stop)
			progress.Note("Stopping once the requests that are out have returned. Ctrl-C again stops at once; nothing is lost either way.")
			interrupted()
			abandon()
		}
	}()
	err := apply.Run(ctx, s.cloud, s.stack, s.plan, apply.Options{Stop: stop, Cautious: f.cautious, Events: func(e apply.Event) {
		if progress.Event(e); f.json {
			a.out.JSONLine(e)
		}
	}})
	select {
	case <-stop:
		if err != nil && !errors.Is(err, apply.ErrStopped) { // it came during the last request
			err = errors.Join(err, apply.ErrStopped)
		}
	default:
	}
	return progress.Close(), err
}
