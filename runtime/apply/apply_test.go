package apply_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-multierror"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/internal/rig"
	"github.com/stackc/stackc/runtime/survey"
)

const pair = `
resource net: T::Net {}
resource a: T::Server { network = net.id }
resource b: T::Server { user_data = a.ip }
output net_id { value = net.id }
output b_ip { value = b.ip }
`

func story(r *rig.Rig, address string) string {
	var kinds []string
	for _, e := range r.Events {
		if e.Address.String() == address {
			kinds = append(kinds, strings.TrimSuffix(fmt.Sprint(e.Kind, " ", e.On), " []"))
		}
	}
	return strings.Join(kinds, ", ")
}

func TestEventsAndOutputs(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(pair)
		if got := story(r, "a"); got != "waiting [net], started, progress, done" {
			r.Errorf("the events of a are: %s", got)
		}
		if got := r.State().Outputs()[1].Value.Text(); got != "ip-of-"+r.ID("b") {
			r.Errorf("the output is %q", got)
		}
		r.Sent(r.Deploy(rig.Destroy), "delete b", "delete a", "delete net")
		if stack := r.State(); len(stack.Objects())+len(stack.Outputs())+len(stack.Remnants()) > 0 {
			r.Error("something is left in the state")
		}
	})
}

func TestNoWaves(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy("resource net: T::Net {}\nresource slow: T::Server { network = net.id }\nresource last: T::Net { name = slow.ip }\n" +
			"resource p: T::Port { network = net.id }\nresource q: T::Port { name = p.id }")
		done := func(address string) int {
			return slices.IndexFunc(r.Events, func(e apply.Event) bool { return e.Kind == apply.Done && e.Address.String() == address })
		}
		if done("q") > done("slow") {
			r.Error("q waited for a server that it does not need")
		}
	})
}

func TestFailureStopsOnlyItsDependants(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		template := pair + "resource c: T::Server {}\nresource d: T::Net {}\n"
		r.Cloud.Fault = func(call rig.Call) rig.Fault {
			return map[string]rig.Fault{"a": {Breaks: true}, "d": {Err: rig.ErrRefused}}[call.Object.Marker.Address]
		}
		err := r.Try(template)
		r.MustFail(err, "a: cannot create: the cloud reports ERROR: no valid host (id id-", "\nd: cannot create: the cloud said no (request req-1)")
		if all, _ := errors.AsType[*multierror.Error](err); all.Len() != 2 || story(r, "b") != "waiting [a], skipped [a]" {
			r.Errorf("the events of b are: %s", story(r, "b"))
		}
		if outputs := r.State().Outputs(); outputs[0].Value.Text() != r.ID("net") || !outputs[1].Value.IsUnknown() {
			r.Errorf("the outputs are %v", outputs)
		}
		r.Cloud.Fault = nil
		r.Expect(template, "replace a", "create b", "create d")
		r.Deploy(template)
		r.Holds(5)
	})
}

func TestFailedReplacementLeavesTheOldObject(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(pair)
		b := r.ID("b")
		r.Cloud.Fault = rig.FailOnce("create", "a", rig.Fault{Breaks: true})
		r.MustFail(r.Try(strings.Replace(pair, "network = net.id", `user_data = "x"`, 1)), "a: cannot replace")
		if got := r.State().Outputs()[1].Value.Text(); got != "ip-of-"+b {
			r.Errorf("the output is %q", got)
		}
		r.Sent(r.Deploy(pair), "delete a")
		r.Holds(3)
	})
}

func TestCreateInDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		fault   rig.Fault
		creates int
	}{
		"lost on the way out":  {rig.Fault{Err: rig.ErrInDoubt}, 2},
		"lost on the way back": {rig.Fault{Err: rig.ErrInDoubt, Lands: true}, 1},
		"late":                 {rig.Fault{Err: rig.ErrInDoubt, Lands: true, Delay: 8 * time.Second}, 1},
		"after the resend":     {rig.Fault{Err: rig.ErrInDoubt, Lands: true, Delay: 12 * time.Second}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Test(t, func(r *rig.Rig) {
				r.Cloud.Fault = rig.FailOnce("create", "a", c.fault)
				r.Must(r.Try("resource a: T::Server {}"))
				r.Holds(1)
				if creates := r.Cloud.TakeCalls("create"); len(creates) != c.creates || creates[0].Object.Marker != creates[c.creates-1].Object.Marker {
					r.Errorf("the creates are %v", creates)
				}
			})
		})
	}
}

func TestLateTwinIsRemovedByALaterRun(t *testing.T) {
	const template = "resource a: T::Server {}"
	for _, runs := range [][2]string{{template, template}, {template, rig.Destroy}, {rig.Destroy, rig.Destroy}} {
		rig.Test(t, func(r *rig.Rig) {
			r.Cloud.Fault = rig.FailOnce("create", "a", rig.Fault{Err: rig.ErrInDoubt, Lands: true, Delay: time.Minute})
			r.Deploy(template)
			r.Deploy(runs[0])
			time.Sleep(time.Minute)
			r.Deploy(runs[1])
			r.Holds(len(r.State().Objects()))
		})
	}
}

func TestCloudThatNeverAnswers(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.Fault = func(call rig.Call) rig.Fault { return map[string]rig.Fault{"create": {Err: rig.ErrInDoubt}}[call.Verb] }
		r.MustFail(r.Try(pair), "net: cannot create: the cloud is unavailable (request req-2)", "the next run will look for it")
		r.Cloud.Fault = nil
		r.Deploy(pair)
		r.Holds(3)
	})
}

func TestObjectsWithoutMarkers(t *testing.T) {
	const template = "group g: T::Legacy {\n@count = 3\nlabel = \"x\"\n}"
	stranger := rig.Object{Type: "T::Legacy", Inputs: value.Map(value.Entry{Key: "label", Value: value.String("x")})}
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.Add(stranger)
		r.Cloud.Latency = time.Second
		r.Cloud.Fault = func(call rig.Call) rig.Fault {
			return map[string]rig.Fault{"create": {Err: rig.ErrInDoubt, Lands: true}}[call.Verb]
		}
		r.Deploy(template)
		r.Holds(4)
		r.Deploy(rig.Destroy)
		if left := r.Cloud.Objects(); len(left) != 1 || left[0].ID != "id-000001" {
			r.Errorf("what is left is %v", left)
		}
	})
	rig.Test(t, func(r *rig.Rig) {
		const one = `resource a: T::Legacy { label = "x" }`
		r.Cloud.Fault = rig.FailOnce("create", "a", rig.Fault{Err: rig.ErrInDoubt, Lands: true, Delay: time.Second})
		time.AfterFunc(time.Second, func() { r.Cloud.Add(stranger) })
		r.MustFail(r.Try(one), "it could be any of")
		r.MustFail(r.Try(rig.Destroy), "it could be any of")
		r.Cloud.Remove("id-000001")
		r.Sent(r.Deploy(one))
	})
}

func TestDeleteOfWhatIsInUse(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(pair)
		net := r.ID("net")
		port := r.Cloud.Add(rig.Object{Type: "T::Port", Inputs: value.Map(value.Entry{Key: "network", Value: value.String(net)})})
		r.MustFail(r.Try(rig.Destroy), "net: cannot delete: "+net+" is in use", "left alone")
		r.Holds(2)
		r.Expect(pair, "create a", "create b")
		time.AfterFunc(20*time.Second, func() { r.Cloud.Remove(port) })
		r.Deploy(rig.Destroy)
		r.Holds(0)
	})
}

func TestUnfinishedUpdate(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		named := func(name string) string { return `resource a: T::Server { disk = "` + name + `" }` }
		r.Deploy(named("x"))
		r.Cloud.Fault = rig.FailOnce("update", "a", rig.Fault{Err: rig.ErrRefused, Lands: true})
		r.MustFail(r.Try(named("y")), "a: cannot update")
		r.Sent(r.Deploy(named("x")), "update a")

		r.Cloud.Fault = rig.FailOnce("update", "a", rig.Fault{Err: rig.ErrRefused})
		r.MustFail(r.Try("resource a: T::Server {\ndisk = \"x\"\nimage = \"bad\"\n}"), "a: cannot rebuild")
		r.Expect(named("x"))
	})
}

func TestTimeout(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		const template = "resource a: T::Server { @timeout = 4 }"
		r.MustFail(r.Try(template), "not done within 4s (BUSY)")
		r.Sent(r.Deploy(template))
	})
}

func TestStop(t *testing.T) {
	// The requests of a run start a second apart: the login, preflight, the network, a.
	for _, at := range []time.Duration{2200, 3200, 3800, 6000} {
		rig.Test(t, func(r *rig.Rig) {
			r.Cloud.Latency, r.Stop = time.Second, make(chan struct{})
			start := time.Now()
			time.AfterFunc(at*time.Millisecond, func() { close(r.Stop) })
			if err := r.Try(pair); !errors.Is(err, apply.ErrStopped) || err.Error() != apply.ErrStopped.Error() {
				r.Fatal(err)
			}
			if late := time.Since(start) - at*time.Millisecond; late > r.Cloud.Latency {
				r.Errorf("it went on for %v", late)
			}
			objects := r.State().Objects()
			r.Holds(len(objects))
			for _, o := range objects {
				if o.InDoubt() {
					r.Errorf("the id of %s was not recorded", o.Address)
				}
			}
			r.Stop = nil
			r.Deploy(pair)
			if last := r.ID("b"); last != "id-000003" {
				r.Errorf("something was made twice: b is %s", last)
			}
		})
	}
}

func TestAbandon(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Cloud.Latency = time.Second
		ctx, cancel := context.WithTimeout(context.Background(), 2200*time.Millisecond)
		defer cancel()
		start := time.Now()
		if err := r.Run(ctx, pair); !errors.Is(err, apply.ErrStopped) || time.Since(start) != 2200*time.Millisecond {
			r.Fatalf("after %v: %v", time.Since(start), err)
		}
		r.Deploy(pair)
		r.Holds(3)
	})
}

func TestFailedWriteStopsNewWork(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		writes := 0
		r.Store.Fault = func() (bool, error) {
			if writes++; writes > 2 {
				return false, errors.New("no space left on device")
			}
			return true, nil
		}
		if err := r.Try(pair); err == nil || err.Error() != "cannot save the state in memory: no space left on device" {
			r.Fatal(err)
		}
		r.Sent(r.Cloud.TakeCalls(), "create net")
		r.Store.Fault = nil
		r.Sent(r.Deploy(pair), "create a", "create b")
	})
}

func TestSecretsStaySecret(t *testing.T) {
	const template = `
param token: string { hidden = true }
resource r: T::Random {}
resource old: T::Legacy { label = param.token }
resource a: T::Server {
  name      = "n-${param.token}"
  disk      = param.token
  user_data = "x ${param.token} ${r.value}"
}
output name { value = a.name }
output password { value = a.password }
output url { value = "https://${r.value}@host" }
`
	rig.Test(t, func(r *rig.Rig) {
		r.Params = map[string]string{"token": "hunter22hunter22"}
		r.Cloud.Fault = func(call rig.Call) rig.Fault {
			if data := call.Object.Inputs.Get("user_data").Text(); data != "" {
				return rig.Fault{Err: &driver.Error{Message: "bad " + data + " or " + base64.StdEncoding.EncodeToString([]byte(data))}}
			}
			return rig.Fault{}
		}
		err := r.Try(template)
		r.MustFail(err, "bad x ****** ****** or ******")
		events, _ := json.Marshal(r.Events)
		r.Cloud.Fault = nil
		r.Deploy(template)
		r.Deploy(template)
		records, _ := r.Store.Read(context.Background(), "demo")
		status, statusErr := survey.Status(context.Background(), r.Cloud, r.State())
		r.Must(statusErr)
		shown, _ := json.Marshal(status)
		for _, secret := range []string{"hunter22", "generated", "password-of"} {
			if text := fmt.Sprintf("%v %s %s %s", err, events, records, shown); strings.Contains(text, secret) {
				r.Errorf("%s is in %s", secret, text)
			}
		}
		outputs := r.State().Outputs()
		if name := outputs[0].Value; !name.HasSecret() || name.Text() != "n-hunter22hunter22" ||
			outputs[1].Value.Text() != "password-of-"+r.ID("a") || outputs[2].Value.Masked().Text() != "https://******@host" {
			r.Errorf("the outputs are %v", outputs)
		}
	})
}

func TestStatus(t *testing.T) {
	rig.Test(t, func(r *rig.Rig) {
		r.Deploy(pair)
		r.Cloud.Remove(r.ID("b"))
		r.Cloud.Edit(r.ID("a"), func(o *rig.Object) { o.Broken = true })
		entries, err := survey.Status(context.Background(), r.Cloud, r.State())
		r.Must(err)
		for i, want := range []driver.Status{driver.Failed, driver.Gone, driver.Ready} {
			if entries[i].Seen.Status != want {
				r.Errorf("%s has the status %d", entries[i].Object.Address, entries[i].Seen.Status)
			}
		}
	})
}
