package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/docker"
)

var deployCommand = command{
	name:     "deploy",
	operands: "FILE",
	summary:  "Make the cloud match a template, and print its outputs.",
	example:  "stackc deploy stack.kdsl -P workers=5 --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f planFlags
		var run runFlags
		f.define(flags)
		run.define(flags)
		rollback := flags.Bool("rollback", false, "if the deploy fails, remove what it created and undo what can be undone")
		showSecrets := defineShowSecrets(flags)
		return func(a *app, operands []string) error {
			return a.planDeploy(f, operands[0], true, func(s session) error {
				if err := a.deploy(s, run, *rollback); err != nil {
					return err
				}
				if !run.json {
					a.out.Outputs(s.stack.Outputs(), *showSecrets)
					return nil
				}
				a.out.JSONLine(struct {
					Time    time.Time   `json:"time"`
					Event   string      `json:"event"`
					Outputs value.Value `json:"outputs"`
				}{time.Now(), "outputs", show.OutputMap(s.stack.Outputs(), *showSecrets)})
				return nil
			})
		}
	},
}

var destroyCommand = command{
	name:     "destroy",
	operands: "[FILE]",
	summary:  "Delete all that a stack has made.",
	example:  "stackc destroy stack.kdsl --os-cloud prod",
	define: func(flags *pflag.FlagSet) action {
		var f stateFlags
		var run runFlags
		f.define(flags)
		run.define(flags)
		return func(a *app, operands []string) (err error) {
			ctx := context.Background()
			t, err := a.findDeployed(ctx, f, operands)
			if err != nil {
				return err
			}
			var s session
			if s.stack, err = t.open(ctx); err != nil {
				return err
			}
			defer closeInto(&err, s.stack)
			if s.cloud, err = t.connect(true, docker.Scope{Stack: s.stack, Destroying: true}); err != nil {
				return err
			}
			defer closeInto(&err, s.cloud)
			p, diags := plan.Destroy(ctx, s.cloud, s.stack)
			if err := a.report(diags); err != nil {
				return err
			}
			s.plan = p
			return a.carryOut(s, run)
		}
	},
}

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

	if _, simulated := s.cloud.(*simulator); simulated && awaitsGuest(s.plan) {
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

func (a *app) confirm(what string) error {
	if file, ok := a.Stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return errors.New(what + ", and there is no terminal to ask on; pass --yes to go ahead")
	}
	a.err.Printf("Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(a.Stdin).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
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
