package cli

import (
	"context"
	"fmt"

	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/orchestration"
)

// checkNotHeats refuses a first deploy, of the template at path, that would build again what Heat made.
func (s session) checkNotHeats(ctx context.Context, path string) error {
	if len(s.stack.Objects()) > 0 {
		return nil
	}
	name := s.stack.Name()
	if err := s.checkNotAdopted(path); err != nil {
		return err
	}
	runs, err := s.heatRuns(ctx)
	if runs {
		return fmt.Errorf("the project has a Heat stack named %s, and this would build a second copy; take it over with stackc adopt, "+
			"or if that has been done, point --state at its state. --allow-duplicate deploys beside it", name)
	}
	return err
}

func (s session) heatRuns(ctx context.Context) (bool, error) {
	cloud, isReal := s.cloud.(realCloud)
	if !isReal || s.plan.Target.ProjectID == "" {
		return false, nil
	}
	given := map[string]bool{}
	for _, op := range s.plan.Operations {
		if name := op.Inputs.Get("name").Text(); op.Action == plan.Create && name != "" {
			given[name] = true
		}
	}
	login, err := cloud.Session(ctx)
	return err == nil && orchestration.Client{Session: login}.SeemsToRun(ctx, s.stack.Name(), given), err
}
