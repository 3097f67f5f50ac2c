package plan_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/internal/rig"
)

// server declares the server a with some attributes.
func server(attributes ...string) string { return declare("resource a: T::Server", attributes...) }

func declare(head string, attributes ...string) string {
	return head + " {\n" + strings.Join(attributes, "\n") + "\n}\n"
}

func address(name string) graph.Address { return graph.Address{}.Child(name) }

func TestEdits(t *testing.T) {
	net := func(cidr string) string { return declare("resource net: T::Net", `cidr = "`+cidr+`"`) }
	port := func(cidr string) string {
		return net(cidr) + declare("resource port: T::Port", "network = net.id", `address = ".5"`)
	}
	reader := func(attribute string) string { return declare("resource b: T::Server", "name = a."+attribute) }
	for name, c := range map[string]struct {
		before, after, plan, sent string
		destructive               bool
	}{
		"nothing":      {before: server(), after: server()},
		"blank":        {before: server(`user_data = ""`), after: server()},
		"create":       {after: server(), plan: "create a", sent: "create a"},
		"update":       {server(`name = "x"`), server(`name = "y"`), "update a", "update a", false},
		"unset":        {server(`name = "x"`), server(), "update a", "update a", false},
		"resize":       {server(), server(`flavor = "big"`), "resize a", "update a", true},
		"rebuild":      {server(), server(`flavor = "big"`, `image = "new"`), "rebuild a", "update a", true},
		"replace":      {server(), server(`user_data = "x"`, `name = "y"`), "replace a", "create a, delete a", true},
		"new type":     {server(), "resource a: T::Net {}", "replace a", "create a, delete a", true},
		"delete":       {server(), "", "delete a", "delete a", true},
		"off":          {server(), server("@condition = false"), "delete a", "delete a", true},
		"retain":       {server(`@deletion_policy = "retain"`), "", "forget a", "", false},
		"retain old":   {server(), server(`user_data = "x"`, `@deletion_policy = "retain"`), "replace a", "create a", true},
		"only a note":  {before: server(), after: server(`note = "x"`)},
		"ignored":      {before: server(`user_data = "x"`), after: server(`user_data = "y"`, `@ignore_changes = ["user_data"]`)},
		"move":         {server(), declare("resource b: T::Server", `@was = "a"`), "move b", "", false},
		"move, update": {server(), declare("resource b: T::Server", `@was = "a"`, `name = "x"`), "update b", "update a", false},
		"move a group": {
			declare("group g: T::Net", "@count = 2"), declare("group h: T::Net", "@count = 2", `@was = "g"`),
			"move h[0], move h[1]", "", false,
		},
		"an attribute survives": {server() + reader("ip"), server(`name = "x"`) + reader("ip"), "update a", "update a", false},
		"an attribute changes":  {server() + reader("name"), server(`name = "x"`) + reader("name"), "update a, update b", "update a, update b", false},
		"on demand":             {before: server() + reader("console"), after: server() + reader("console")},
		"repoint, then delete": {
			server() + reader("ip"), server(`user_data = "x"`) + reader("ip"),
			"replace a, update b", "create a, update b, delete a", true,
		},
		"replacement spreads": {
			net("a") + server("network = net.id"), net("b") + server("network = net.id"),
			"replace a, replace net", "create net, create a, delete a, delete net", true,
		},
		"the holder goes first": {
			port("a") + server("port = port.id"), port("a") + server("port = port.id", `user_data = "x"`),
			"replace a", "delete a, create a", true,
		},
		"a new network frees the claim": {
			port("a"), port("b"), "replace net, replace port", "create net, create port, delete port, delete net", true,
		},
		"a claim passes to a new address": {
			server(`disk = "d"`), declare("resource b: T::Server", `disk = "d"`, `name = "b"`),
			"delete a, create b", "delete a, create b", true,
		},
		"a claim is given up in place": {
			server(`disk = "d"`), declare("resource b: T::Server", `disk = "d"`) + server(),
			"update a, create b", "update a, create b", false,
		},
		"a reader outlives a holder": {
			server(`disk = "d"`) + declare("resource b: T::Server", "user_data = a.ip"),
			server(`disk = "d"`, `user_data = "x"`) + declare("resource b: T::Server", "user_data = a.ip"),
			"replace a, replace b", "delete a, create a, create b, delete b", true,
		},
		"a dependency turns round": {
			server() + declare("resource b: T::Net", "@depends_on = a"), server("@depends_on = b") + declare("resource b: T::Net"), "", "", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Test(t, func(r *rig.Rig) {
				r.Deploy(c.before)
				if p := r.Expect(c.after, c.plan); p.Destructive() != c.destructive {
					r.Errorf("destructive is %v", p.Destructive())
				}
				r.Sent(r.Deploy(c.after), c.sent)
			})
		})
	}
}

func TestUsersOfAHolderGoBeforeIt(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := "resource net: T::Net {}\n" + declare("resource port: T::Port", "network = net.id", `address = ".5"`) + server("port = port.id")
		r.Deploy(template)
		r.Options.Replace = []graph.Address{address("port")}
		r.Sent(r.Deploy(template), "delete a", "delete port", "create port", "create a")
	})
}

func TestRefusals(t *testing.T) {
	disks := func(a, b string) string {
		return server(`disk = "`+a+`"`) + declare("resource b: T::Server", `disk = "`+b+`"`)
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"protected delete":  {server("@protect = true"), "", "a is protected, but would be removed"},
		"protected destroy": {server("@protect = true"), rig.Destroy, "because the stack is being destroyed"},
		"protected replace": {server(), server("@protect = true", `user_data = "x"`), "replaced because user_data changed"},
		"protected rebuild": {server(), server("@protect = true", `image = "x"`), "rebuilt because image changed"},
		"forbidden":         {server(), server(`zone = "x"`), "demo.kdsl:1:10: zone of a cannot be changed"},
		"swapped claims":    {disks("x", "y"), disks("y", "x"), "cannot be put in order"},
		"retained claim": {
			server(`disk = "d"`), server(`disk = "d"`, `user_data = "x"`, `@deletion_policy = "retain"`), "needs the disk that the old a holds",
		},
		"immutable": {
			declare("param p: string", `default = "x"`), declare("param p: string", `default = "y"`, "immutable = true"), "the param p is immutable",
		},
		"no such id":     {"", server(`@external_id = "id-9"`), `has no T::Server with that id`},
		"no such lookup": {"", declare("lookup l: T::Net", `name = "x"`), "l: nothing matches"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Test(t, func(r *rig.Rig) {
				r.Deploy(c.before + "resource other: T::Net {}")
				serial := r.State().Serial()
				r.MustFail(r.Try(c.after), c.want)
				if r.Sent(r.Cloud.TakeCalls()); r.State().Serial() != serial {
					r.Error("the state was written")
				}
			})
		})
	}
}

func TestSettingsAreRecordedThoughNothingIsSent(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(server("@protect = true"))
		r.Deploy(server())
		r.Deploy(rig.Destroy)
		r.Holds(0)
	})
}

func TestIgnoredChangeComesBack(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := declare("param p: string", "hidden = true")
		r.Params = map[string]string{"p": "first secret"}
		r.Deploy(template + server("user_data = param.p"))
		r.Params["p"] = "second secret"
		r.Sent(r.Deploy(template+server("user_data = param.p", `name = "x"`, `@ignore_changes = ["user_data"]`)), "update a")
		r.Expect(template+server("user_data = param.p", `name = "x"`), "replace a")
	})
}

func TestDrift(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := declare("group g: T::Server", "@count = 4", `name = "g${index}"`)
		r.Deploy(template)
		r.Cloud.Remove(r.ID("g[0]"))
		r.Cloud.Edit(r.ID("g[1]"), func(o *rig.Object) { o.Broken = true })
		r.Cloud.Edit(r.ID("g[2]"), func(o *rig.Object) { o.Inputs = o.Inputs.With("name", value.String("edited")) })
		changes := r.Expect(template, "create g[0]", "replace g[1]", "update g[2]").Changes()
		for i, want := range []string{"it is no longer in the cloud", "it has failed: ERROR: no valid host", "name changed outside stackc"} {
			if changes[i].Reason != want {
				r.Errorf("the reason is %q, want %q", changes[i].Reason, want)
			}
		}
		r.Deploy(template)
		r.Holds(4)

		r.Cloud.Unlisted = true
		r.Expect(template)
	})
}

func TestChangesShowAllButSecrets(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := func(hidden bool, line string) string {
			return declare("param p: string", fmt.Sprint("hidden = ", hidden)) + server(`user_data = "key=${param.p}\n`+line+`"`)
		}
		check := func(template, old, now string) {
			r.Helper()
			change := r.Expect(template, "replace a").Changes()[0].Changes[0]
			if change.Old.Text() != old || change.New.Text() != now {
				r.Errorf("the change is from %q to %q", change.Old.Text(), change.New.Text())
			}
		}
		r.Params = map[string]string{"p": "hunter22"}
		r.Deploy(template(false, "one"))
		check(template(true, "two"), "key=******\none", "key=******\ntwo")
		r.Sent(r.Deploy(template(true, "one")))
		r.Params["p"] = "hunter23"
		check(template(true, "one"), "key=******\none", "key=******\none")
		r.Params["p"] = "hunter22"
		r.Sent(r.Deploy(template(false, "one")))
	})
}

func TestRenameIsSuggested(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := func(net, group, data string) string {
			return declare("resource "+net+": T::Net") + declare("group "+group+": T::Server", "@count = 20", "network = "+net+".id", `user_data = "`+data+`${index}"`)
		}
		r.Deploy(template("net", "workers", "x"))
		_, warnings := r.Plan(template("lan", "nodes", "x"))
		if len(warnings) != 2 || !strings.Contains(warnings[0].Hint, `@was = "net"`) || !strings.Contains(warnings[1].Hint, `@was = "workers"`) {
			r.Errorf("the warnings are: %v", warnings)
		}
		if _, warnings = r.Plan(template("net", "nodes", "y")); len(warnings) != 0 {
			r.Errorf("the warnings are: %v", warnings)
		}
	})
}

func TestReadsAreNeverChanged(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		theirs := r.Cloud.Add(rig.Object{Type: "T::Net", Inputs: value.Map(value.Entry{Key: "name", Value: value.String("theirs")})})
		r.Deploy(declare("lookup l: T::Net", `name = "theirs"`) + server("network = l.id") +
			declare("resource mine: T::Net", `name = "mine"`) + declare("lookup late: T::Net", "name = mine.name") + "output late { value = late.id }")
		mine := r.ID("mine")
		if got := r.State().Outputs()[0].Value.Text(); got != mine {
			r.Errorf("the lookup gave %q", got)
		}
		template := declare("resource l: T::Net", `@external_id = "`+theirs+`"`) + server("network = l.id") +
			declare("resource mine: T::Net", `@external_id = "`+mine+`"`)
		r.Expect(template, "forget mine")
		r.Sent(r.Deploy(template))
		r.Sent(r.Deploy(rig.Destroy), "delete a")
	})
}

func TestDefaultNames(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(declare("group my_nets: T::Net", `@each = ["é x", "`+strings.Repeat("long", 20)+`"]`))
		want := regexp.MustCompile(`^(demo-my-nets-x|de-[a-z]{37})-[a-z2-7]{12}$`)
		for _, o := range r.Cloud.Objects() {
			if !want.MatchString(o.Name) {
				r.Errorf("the name is %q", o.Name)
			}
		}
	})
}
