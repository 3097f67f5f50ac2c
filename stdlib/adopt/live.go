// Package adopt turns a stack that Heat runs into KDSL and into records of its
// objects. It only reads the cloud.
//
// Read gets the stack from Heat, Live.Port gives its files, and Live.Take gives
// its state. Package orchestration has the later step, which makes Heat let go.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/orchestration"
)

// Live is a stack as Heat runs it. Much of it may be secret, and none is marked.
type Live struct {
	orchestration.Stack
	client                       orchestration.Client
	template, environment, files value.Value
	resources                    []*orchestration.Resource
	// all has each resource at any depth, once Port has worked out the types.
	all []resource
}

// Read returns the stack that has a name or an id, unless it is in no state to be adopted.
func Read(ctx context.Context, client orchestration.Client, nameOrID string) (*Live, error) {
	stack, err := client.Find(ctx, nameOrID)
	if err != nil {
		return nil, err
	}
	if err := checkStack(stack); err != nil {
		return nil, err
	}
	l := &Live{Stack: stack, client: client}
	var reads errgroup.Group
	reads.Go(func() (err error) { l.template, err = client.Template(ctx, stack.Ref); return err })
	reads.Go(func() (err error) { l.environment, err = client.Environment(ctx, stack.Ref); return err })
	reads.Go(func() (err error) { l.files, err = client.Files(ctx, stack.Ref); return err })
	reads.Go(func() (err error) { l.resources, err = client.Resources(ctx, stack.Ref); return err })
	if err = reads.Wait(); err == nil && orchestration.IsHalfReleased(l.environment) {
		// Its template says to retain everything, which no destroy would then delete.
		err = fmt.Errorf("a release of the Heat stack %s was begun; finish it with stackc adopt --release, "+
			"or undo it with a full stack update from your own template", stack.Name)
	}
	return l, err
}

func checkStack(stack orchestration.Stack) error {
	var advice string
	switch action := stack.Status.Action(); {
	case stack.Parent != "":
		return fmt.Errorf("the Heat stack %s is nested in another; adopt the whole of %s", stack.Name, stack.Parent)
	case action == "DELETE":
		advice = "there is nothing sound left to adopt"
	case strings.HasSuffix(string(stack.Status), "_IN_PROGRESS"):
		advice = "run this again when Heat has finished"
	case !stack.Status.Complete():
		advice = "mend it with a stack update first (" + rest.Tidy(stack.Reason) + ")"
	case action == "SUSPEND":
		advice = "resume it first"
	default:
		return nil
	}
	return fmt.Errorf("the Heat stack %s is %s; %s", stack.Name, stack.Status, advice)
}

// CheckUnchanged refuses a stack that Heat has been at since Read.
func (l *Live) CheckUnchanged(ctx context.Context) error {
	now, err := l.client.Find(ctx, l.ID)
	if err == nil && (now.Status != l.Status || now.Updated != l.Updated) {
		return errors.New("the Heat stack changed while it was being read; run this again")
	}
	return err
}

// refusal lists what stands in the way. It is nil if nothing does.
func refusal(what string, items []string, advice string) error {
	const most = 20
	if len(items) == 0 {
		return nil
	}
	if len(items) > most {
		items = append(slices.Clip(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
	}
	return fmt.Errorf("%s:\n  %s\n%s", what, strings.Join(items, "\n  "), advice)
}
