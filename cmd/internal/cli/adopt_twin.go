package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stackc/stackc/runtime/plan"
	"github.com/stackc/stackc/stdlib/adopt"
	"github.com/stackc/stackc/stdlib/orchestration"
)

// checkNotHeats refuses a first deploy, of the template at path, that would build again what Heat made.
func (s session) checkNotHeats(ctx context.Context, path string) error {
	if s.stack.Len() > 0 {
		return nil
	}
	name := s.stack.Name()
	note, path, err := noteBeside(path, name)
	if err != nil {
		return err
	}
	if note.IsTwin(s.stack, s.plan.Target) {
		return fmt.Errorf("stack %s was adopted from Heat in this project, and its state is somewhere else; point --state at that, or if it "+
			"is lost and Heat still has the stack, adopt it again. If the stack has been destroyed, delete %s; --allow-duplicate deploys beside it", name, path)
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

// noteBeside returns the note of a stack's adoption, which is zero if the template has none beside it.
func noteBeside(template, stack string) (note adopt.Note, path string, _ error) {
	path = filepath.Join(filepath.Dir(template), stack+adopt.NoteExtension)
	if _, err := os.Stat(path); !adopt.IsFileName(stack) || errors.Is(err, fs.ErrNotExist) {
		return note, path, nil
	}
	text, err := readText(path)
	if err == nil {
		note, err = adopt.ParseNote(text)
	}
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w", path, err)
	}
	return note, path, err
}
