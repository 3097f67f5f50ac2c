package orchestration

import (
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

const (
	adoptAgain = "adopt the stack again, into a new folder"
	// maxReasons keeps a large group from filling the screen with one fault.
	maxReasons = 10
)

// refusal returns every reason why the stack cannot be released as it is.
func (r *Release) refusal(top *level) error {
	reasons := r.faults(top, false)
	if len(reasons) == 0 {
		return nil
	}
	if len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", len(reasons)-maxReasons))
	}
	err := fmt.Errorf("the Heat stack %s cannot be released safely:\n  %s", top.Name, strings.Join(reasons, "\n  "))
	if top.signed() && top.status.Action() != "DELETE" {
		return halfReleased(err, top)
	}
	return err
}

// halfReleased adds how a release that stopped has left the stack, and the way back.
func halfReleased(err error, top *level) error {
	return fmt.Errorf("%w\nUntil the release ends, %s may show as %s and refuse any change to its resources. To give up instead, "+
		"run `openstack stack update` with your own template and environment, and without --existing", err, top.Name, updateFailed)
}

// faults judges l and the stacks in it. tried is set if a release has updated a parent.
func (r *Release) faults(l *level, tried bool) (reasons []string) {
	tried = tried || l.signed()
	if reason := l.statusFault(tried); reason != "" {
		return []string{fmt.Sprintf("%s is %s, %s", l.Name, l.status, reason)}
	}
	if r.changed(l, tried) {
		return []string{l.Name + " has changed since it was adopted; " + adoptAgain}
	}
	if l.snapshots > 0 {
		reasons = append(reasons, fmt.Sprintf("%s has snapshots, whose images and backups Heat would delete with it; "+
			"copy what you need, and remove them with `openstack stack snapshot delete`", l.Name))
	}
	if l.path == "" && pauses(l.rules()) {
		reasons = append(reasons, "its environment has hooks on update or delete, at which Heat would wait for ever; update it without them")
	}
	for _, resource := range l.resources {
		if reason := l.resourceFault(resource); reason != "" {
			reasons = append(reasons, fmt.Sprintf("%s%s (%s) %s", l.path, resource.Name, resource.Type, reason))
		} else if child := l.nested[resource.Name]; child != nil {
			reasons = append(reasons, r.faults(child, tried)...)
		}
	}
	return reasons
}

func (l *level) statusFault(tried bool) string {
	switch {
	case l.status.Action() == "DELETE":
		return "and no longer shows what it would keep (" + l.reason + "); if it was a release that began the delete, " +
			"finish that with `openstack stack delete` and run this again"
	case l.status.Action() == "SUSPEND":
		return "and Heat updates no such stack; resume it first"
	case l.status.Complete(), tried && l.status == updateFailed:
		return ""
	}
	return "and the next update would carry on with what failed; repair it in Heat first"
}

func (l *level) resourceFault(resource *Resource) string {
	definition := definitionOf(l.template, resource.Name)
	action := resource.Status.Action()
	switch {
	case definition.IsNull() || action == "INIT" || action == "DELETE":
		return "is left from an update that did not end, and the next one would make or delete it; repair the stack in Heat first"
	case resource.Nested.ID != "":
		return "" // its own stack tells
	case !resource.Status.Complete():
		return fmt.Sprintf("is %s, so Heat would replace it; if it is sound, run `openstack stack resource mark unhealthy` on it, "+
			"and then the same with --reset", resource.Status)
	case definition.Get(spellingOf(l.template).properties).Get("replacement_policy").Text() == "REPLACE_ALWAYS":
		return "has the replacement_policy REPLACE_ALWAYS, so Heat would replace it; update the stack to AUTO first, which replaces nothing"
	}
	return ""
}

// pauses reports whether any of the rules for resources has a hook that a release would meet.
func pauses(rules value.Value) bool {
	for rule := range rules.Walk() {
		for hook := range rule.Get("hooks").Walk() {
			if strings.HasSuffix(hook.Text(), "-update") || strings.HasSuffix(hook.Text(), "-delete") {
				return true
			}
		}
	}
	return false
}

// explain adds what to do about an update that failed.
func explain(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "ResourceActionRestricted"):
		return fmt.Errorf("%w\nHeat would have changed that resource, as when a value that it reads is no longer what it was, and was "+
			"stopped first. Put the value back, make Heat read it afresh (`openstack stack resource mark unhealthy` on its source, then the "+
			"same with --reset) and run this again; or let Heat make the change with a full `openstack stack update`, and %s", err, adoptAgain)
	case strings.Contains(text, "Error validating value"):
		return fmt.Errorf("%w\nHeat checks the whole template at each update, so an image, flavor or key that it names must "+
			"exist; a stand-in of the same name will do, and changes no server. Then run this again", err)
	}
	return fmt.Errorf("%w\nNothing was deleted; once that is put right, run this again", err)
}
