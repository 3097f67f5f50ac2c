package plan_test

import (
	"testing"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/runtime/internal/rig"
)

func TestAllProblemsComeInOneReport(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.MaxServers, r.Cloud.Missing = 7, []string{"lost", "gone", "T::Legacy"}
		r.Cloud.Add(rig.Object{Type: "T::Server"})
		r.Options.Replace = []graph.Address{address("b")}
		_, problems := r.Plan(declare("param image: string", `default = "lost"`, `constraint exists("glance.image") "Upload it first."`) +
			group(7, "image = param.image") + server(`image = "gone"`) + declare("resource old: T::Legacy", `label = "x"`))
		r.MustFail(problems, "the plan needs 8 more servers, but the project uses 1 of its limit of 7", "Upload it first.",
			`demo.kdsl:10:9: there is no glance.image named "gone"`, "old: this cloud has no T::Legacy", "--replace names b")
		if len(problems) != 5 || len(r.Cloud.TakeCalls("exists")) != 2 {
			r.Errorf("a problem or a check is repeated: %v", problems)
		}
	})
}

func TestOnlyNamesThatAreSentMustExist(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		param := declare("param image: string", `default = "old"`, `constraint exists("glance.image")`)
		r.Deploy(param + server("image = param.image"))
		r.Cloud.Missing = []string{"old"}
		r.Deploy(param + server("image = param.image", `name = "x"`))
		r.MustFail(r.Try(param+server("image = param.image", `user_data = "x"`)), `no glance.image named "old"`)
	})
}

func TestForgottenParams(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := declare("param size: string", `default = "s"`) + declare("param token: string", `default = ""`, "hidden = true")
		r.Params = map[string]string{"size": "l", "token": "hunter22"}
		r.Deploy(template)
		if given := r.State().GivenParams(); len(given) != 1 || given["size"].Text() != "l" {
			r.Errorf("the given params are %v", given)
		}
		r.Params = nil
		r.MustFail(r.Try(template), "param size, and this one is not; keep the old value with --existing", "give it again")
		r.Options.ClearParams = []string{"size", "token"}
		r.Deploy(template)
		r.Options.ClearParams = nil
		r.Deploy(template)
	})
}

func TestLogsInOnlyIfItMust(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := "resource r: T::Random {}\noutput v { value = r.value }\n"
		if calls := append(r.Deploy(template), r.Deploy(rig.Destroy)...); len(calls) != 0 {
			r.Errorf("the calls are %v", calls)
		}
		r.Deploy(template + `output p { value = "${r.id} ${stack.project_id}" }`)
		if r.State().Outputs()[1].Value.HasUnknown() {
			r.Error("the project is unknown")
		}
	})
}

func TestAnotherTarget(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(server())
		home := r.Cloud.Where
		r.Cloud.Where.ProjectID = "other"
		for _, template := range []string{server(), rig.Destroy} {
			r.MustFail(r.Try(template), `deployed in the project "project", but these credentials are for the project "other"`)
		}
		r.Cloud.Where = home
		r.Deploy(rig.Destroy)
		r.Cloud.Where.Region = "two"
		if r.Deploy(server()); r.State().Target().Region != "two" {
			r.Error("the empty stack was not bound anew")
		}
	})
}

func TestAnotherCopyOfTheStack(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(server())
		r.Store = &chaos.Store{}
		r.MustFail(r.Try(server()), `already has a stack named "demo"`, "a (id-000001)")
		if r.Deploy(rig.Destroy); r.State().Exists() {
			r.Error("state was written")
		}
		r.Options.AllowDuplicate = true
		r.Deploy(server())
		r.Options.AllowDuplicate = false
		r.Deploy(server())
		r.Deploy(rig.Destroy)
		r.Holds(1)
	})
}

func TestRetainedObjectsDoNotBlock(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(server(`@deletion_policy = "retain"`))
		kept := r.ID("a")
		r.Deploy(rig.Destroy)
		r.Deploy(server())
		r.Deploy(rig.Destroy)
		r.Store = &chaos.Store{}
		r.Deploy(server(`@external_id = "`+kept+`"`) + "resource b: T::Server {}")
		r.Holds(2)
	})
}

func TestStateThatIsOutOfDate(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(group(1))
		backup := r.Store.Backup()
		r.Deploy(group(2))
		r.Store = backup
		r.MustFail(r.Try(group(2)), "has no record of: g[1] (id-000002)")
		r.Deploy(rig.Destroy)
		r.Holds(0)
	})
}

func TestStrangersAreLeftAlone(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := server(`name = "x"`) + declare("resource old: T::Legacy", `label = "x"`, "@depends_on = a")
		r.Deploy(template)
		for _, o := range r.Cloud.Objects() {
			r.Cloud.Add(o) // even the marker is copied
		}
		if _, warnings := r.Plan(template); len(warnings) != 1 {
			r.Errorf("the warnings are: %v", warnings)
		}
		r.Sent(r.Deploy(template))
		r.Must(r.Try(rig.Destroy))
		r.Holds(2)
	})
}
