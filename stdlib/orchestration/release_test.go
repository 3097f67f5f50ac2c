package orchestration

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/state"
)

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// sound returns a stack as Heat shows one that it has just made. resources must be in order of name.
func sound(t *testing.T, resources string) *level {
	l := &level{Ref: Ref{"web", "1"}, status: created, template: parse(t, `{"heat_template_version": "2018-08-31", "resources": `+resources+`}`)}
	for name, definition := range l.template.Get("resources").All() {
		l.resources = append(l.resources, &Resource{Name: name, Type: definition.Get("type").Text(), PhysicalID: "id-" + name, Status: created})
	}
	return l
}

func TestPoliciesFollowWhatTheyRead(t *testing.T) {
	l := sound(t, `{
		"a": {"type": "OS::Nova::Server"},
		"b": {"type": "OS::Nova::Server", "properties": {"user_data": {"get_attr": ["value", "value"]}}},
		"c": {"type": "OS::Cinder::VolumeAttachment", "properties": {"instance_uuid": {"get_resource": "b"}}},
		"done": {"type": "OS::Neutron::Net", "deletion_policy": "retain"},
		"theirs": {"type": "OS::Neutron::Net", "external_id": "x"},
		"value": {"type": "OS::Heat::Value", "properties": {"value": [{"get_attr": ["a", "networks"]}]}}}`)
	if diff := cmp.Diff([][]string{{"a", "c"}, {"b"}}, l.waves()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAnAppliedPolicySpares(t *testing.T) {
	l := sound(t, `{"a": {"type": "OS::Heat::None"}}`)
	l.environment = parse(t, `{"resource_registry": {"OS::Heat::None": "OS::Nova::Server"}}`)
	if l.spares() {
		t.Error("a server under another type's name is spared with no policy")
	}
	l.template = retaining(l.template, l.kept())
	for status, want := range map[Status]bool{updated: true, updateFailed: false, "CHECK_COMPLETE": false, "ROLLBACK_COMPLETE": false} {
		if l.status = status; l.spares() != want {
			t.Errorf("%s: got %t", status, !want)
		}
	}
}

func TestRefusals(t *testing.T) {
	sign := func(l *level) { l.environment, l.updatedAt = restricting(l, nil), "later" }
	for name, test := range map[string]struct {
		change func(*level)
		want   string
	}{
		"as adopted":          {func(*level) {}, ""},
		"half released":       {func(l *level) { sign(l); l.template, l.status = retaining(l.template, l.kept()), updateFailed }, ""},
		"updated":             {func(l *level) { l.updatedAt = "later" }, "has changed since"},
		"replaced midway":     {func(l *level) { sign(l); l.resources[0].PhysicalID = "other" }, "has changed since"},
		"file changed midway": {func(l *level) { sign(l); l.files = parse(t, `{"boot.sh": "new"}`) }, "has changed since"},
		"default changed midway": {func(l *level) {
			sign(l)
			l.environment = l.environment.With("parameter_defaults", parse(t, `{"size": 2}`))
		}, "has changed since"},
		"refused midway": {func(l *level) { sign(l); l.snapshots = 1 }, "To give up instead"},
		"failed":         {func(l *level) { l.status = updateFailed }, "repair it in Heat"},
		"suspended":      {func(l *level) { l.status = "SUSPEND_COMPLETE" }, "resume it"},
		"half deleted":   {func(l *level) { sign(l); l.status = "DELETE_FAILED" }, "no longer shows"},
		"unhealthy":      {func(l *level) { l.resources[0].Status = "CHECK_FAILED" }, "Heat would replace it"},
		"snapshots":      {func(l *level) { l.snapshots = 1 }, "has snapshots"},
		"hooks": {func(l *level) {
			l.environment = parse(t, `{"resource_registry": {"resources": {"*": {"hooks": ["pre-delete"]}}}}`)
		}, "has hooks"},
	} {
		l := sound(t, `{"a": {"type": "OS::Nova::Server"}}`)
		stack, err := state.Read(t.Context(), state.Folder(t.TempDir()), "web", "")
		if err != nil {
			t.Fatal(err)
		}
		stamps := map[string]state.Stamp{l.ID: {Content: stack.Fingerprint(l.content())}}
		stack.Draft(func(e *state.Edit) { e.SetOrigin(state.Origin{Stamps: stamps}) })
		test.change(l)
		if err := (&Release{State: stack}).refusal(l); (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

// A stack that one release of stackc adopted may be released by the next.
func TestStampIsFixed(t *testing.T) {
	l := sound(t, `{"a": {"type": "OS::Nova::Server"}}`)
	l.files, l.environment = parse(t, `{"boot.sh": "boot"}`), parse(t, `{"parameters": {"a": 1}, "parameter_defaults": {"b": 2}}`)
	stack, err := state.Read(t.Context(), state.Folder(t.TempDir()), "web", "")
	if err != nil {
		t.Fatal(err)
	}
	if got := stack.Fingerprint(l.content()); got != "sha256:93c085a62b982cd0d9310eb85255d993" {
		t.Errorf("got %s", got)
	}
}
