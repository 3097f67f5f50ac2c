package orchestration

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// namesakePatience bounds what a Heat that is down can cost a deploy, which has no other need of it.
const namesakePatience = 10 * time.Second

// SeemsToRun reports whether Heat has a stack of a name, for a first deploy that is
// to make objects with the names given. So that an ordinary deploy does not wait for
// Heat, it asks only if the session has seen an object that such a stack may have made.
func (c Client) SeemsToRun(ctx context.Context, stack string, given map[string]bool) bool {
	fits := func(name string) bool { return given[name] || strings.HasPrefix(name, stack+"-") }
	if !c.Session.Names.SawUnmarked(fits) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, namesakePatience)
	defer cancel()
	// A cloud may have no Heat, or keep this user from it.
	stacks, _ := c.Session.List(ctx, API, rest.Call{What: "list the Heat stacks", Path: []string{"stacks"}, Query: url.Values{"name": {stack}}, Reply: "stacks"})
	for _, found := range stacks {
		if found.Get("stack_name").Text() == stack {
			return true
		}
	}
	return false
}
