package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/plan"
)

// deploy is carryOut, followed with rollback by an attempt to undo a run that fails.
func (a *app) deploy(s session, f runFlags, rollback bool) error {
	if !rollback {
		return a.carryOut(s, f)
	}
	before := s.stack.Snapshot()
	f.afterFailure, f.cautious = "Rolling back.", true
	err := a.carryOut(s, f)
	// Whoever stops a run wants it stopped, and one that cannot write its state stops itself.
	if !errors.Is(err, failed) || errors.Is(err, apply.ErrStopped) || s.stack.Err() != nil {
		return err
	}
	undo, lasting, err := plan.Rollback(context.Background(), s.cloud, s.stack, s.plan, before)
	if err != nil {
		return fmt.Errorf("cannot roll back, and the stack is as the failed deploy left it: %w", err)
	}
	a.err.Printf("\n")
	announce := func(event string) {
		if f.json {
			a.out.JSONLine(struct {
				Time      time.Time      `json:"time"`
				Event     string         `json:"event"`
				NotUndone []plan.Lasting `json:"not_undone"`
			}{time.Now(), event, append([]plan.Lasting{}, lasting...)})
		}
	}
	announce("rollback")
	deployed := s.plan
	s.plan, f.yes, f.afterFailure, f.cautious = undo, true, "", false
	finished := a.carryOut(s, f) == nil
	lasting = append(lasting, plan.Altered(s.stack, deployed, undo)...)
	announce("rollback_ended")
	a.err.Rollback(finished, lasting)
	return failed
}
