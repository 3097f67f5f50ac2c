package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/sim"
)

// TestMain puts this program on the PATH as stackc.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stackc": main})
}

// TestScripts runs testdata/scripts. A script starts in an empty folder with no
// credentials, and $CHECKOUT is the project. It has these commands of its own:
//
//	status N                  the next stackc must exit with N: status 2 stackc deploy
//	keep NAME                 sets the variable NAME to the last output
//	cloud start KIND          starts a simulator, and points OS_CLOUD at it
//	cloud servers             prints the names of its servers, sorted
//	cloud requests METHOD RE  prints how many requests matched, and forgets them all
//	cloud fail-build NAME     makes that server end in ERROR; "-" for none
//	cloud refuse METHOD RE N  answers the next such request with the status N
//	cloud quota NAME N        sets a quota
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/scripts",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CHECKOUT", shared.Checkout(t))
			env.Values[cloudKey{}] = &scriptCloud{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "keep": keepCommand, "cloud": cloudCommand},
	})
}

func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if want := "exit status " + args[0]; got != want {
		ts.Fatalf("got %s, want %s", got, want)
	}
}

func keepCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

type cloudKey struct{}

type scriptCloud struct{ *sim.Cloud }

func cloudCommand(ts *testscript.TestScript, _ bool, args []string) {
	cloud, _ := ts.Value(cloudKey{}).(*scriptCloud)
	number, _ := strconv.Atoi(args[len(args)-1])
	switch args[0] {
	case "start":
		started, err := sim.Start(sim.Config{Dialect: sim.Dialect(args[1])})
		ts.Check(err)
		ts.Defer(func() { _ = started.Close() })
		cloud.Cloud = started
		ts.Check(os.WriteFile(ts.MkAbs("sim-clouds.yaml"), []byte(cloud.CloudsYAML()), 0o600))
		ts.Setenv("OS_CLIENT_CONFIG_FILE", ts.MkAbs("sim-clouds.yaml"))
		ts.Setenv("OS_CLOUD", "sim")
	case "servers":
		fmt.Fprintf(ts.Stdout(), "[%s]\n", strings.Join(serverNames(cloud.Cloud), " "))
	case "requests":
		method, path := regexp.MustCompile("^("+args[1]+")$"), regexp.MustCompile(args[2])
		fmt.Fprintln(ts.Stdout(), len(slices.DeleteFunc(cloud.Requests(), func(r sim.Request) bool {
			return !method.MatchString(r.Method) || !path.MatchString(r.Path)
		})))
		cloud.ClearRequests()
	case "fail-build":
		cloud.Configure(func(c *sim.Config) {
			c.Fail = func(task sim.Task, server sim.Server) string {
				return map[bool]string{true: "No valid host was found."}[task == sim.Build && server.Name == args[1]]
			}
		})
	case "refuse":
		cloud.Inject(sim.Fault{Method: args[1], Path: args[2], Status: number, Message: "The operator says no."})
	case "quota":
		cloud.Configure(func(c *sim.Config) { c.Quotas[sim.Quota(args[1])] = number })
	default:
		ts.Fatalf("there is no cloud %s", args[0])
	}
}

func serverNames(cloud *sim.Cloud) []string {
	var names []string
	for _, server := range cloud.Inventory().Servers {
		names = append(names, server.Name)
	}
	slices.Sort(names)
	return names
}
