package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stackc/stackc/spec/shared"
)

// reader types the manual's commands into a shell, with an empty folder and home.
// Every cloud that they name is one simulator on loopback, whose Heat runs the stack web.
type reader struct {
	*fakeHeat
	checkout, folder string
}

func newReader(t *testing.T) *reader {
	h := newFakeHeat(t, "parameters: {size: {type: number}}\nresources: {token: {type: OS::Heat::RandomString}}", random("token", "drawn"))
	h.environment = "parameters: {size: 2}"
	h.must(h.cloud.Provide("glance.image", "debian"))
	clouds, err := os.ReadFile(h.settings["OS_CLIENT_CONFIG_FILE"])
	h.must(err)
	home := t.TempDir()
	h.save(home, ".config/openstack/clouds.yaml", strings.Replace(string(clouds), "sim:", "prod:", 1))
	h.settings = map[string]string{
		"HOME": home, "OS_CLOUD": "prod", "OS_CLIENT_CONFIG_FILE": filepath.Join(home, ".config/openstack/clouds.yaml"),
		"DOCKER_HOST": "unix://" + filepath.Join(home, "no-engine"),
	}
	r := &reader{fakeHeat: h, checkout: shared.Checkout(t), folder: t.TempDir()}
	t.Chdir(r.folder)
	return r
}

func (r *reader) save(name, text string) { r.fakeHeat.save(r.folder, name, text) }

// furnish provides what a block takes for granted.
func (r *reader) furnish(block string) {
	archive, err := txtar.ParseFile(filepath.Join(r.checkout, "testdata", "manual.txtar"))
	r.must(err)
	if strings.Contains(block, "examples/") {
		r.must(os.CopyFS("examples", os.DirFS(filepath.Join(r.checkout, "examples"))))
		// A developer may have tried an example where it lies.
		r.mustRun("rm -rf examples/*/.stackc")
	}
	for _, file := range archive.Files {
		if words, isScript := strings.CutPrefix(file.Name, "before "); !isScript {
			r.save(file.Name, string(file.Data))
		} else if strings.Contains(block, words) {
			r.mustRun(string(file.Data))
		}
	}
}

func (r *reader) mustRun(script string) {
	r.Helper()
	if output, err := r.run(script); err != nil {
		r.Errorf("%v, from:\n%s\nwhich printed:\n%s", err, script, output)
	}
}

func (r *reader) run(script string) (string, error) {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", err
	}
	var output syncedBuffer
	shell, err := interp.New(interp.Dir(r.folder), interp.StdIO(nil, &output, &output), interp.Params("-e", "-o", "pipefail"),
		interp.Env(expand.ListEnviron("PATH="+os.Getenv("PATH"), "HOME="+r.settings["HOME"], "USER=me")),
		interp.CallHandler(func(_ context.Context, args []string) ([]string, error) {
			if args[0] == "umask" { // which this shell lacks
				return []string{"true"}, nil
			}
			return args, nil
		}),
		interp.ExecHandlers(r.execute))
	r.must(err)
	err = shell.Run(r.Context(), program)
	return output.text.String(), err
}

func (r *reader) execute(forReal interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		switch args[0] {
		case "stackc":
			return r.runStackc(interp.HandlerCtx(ctx), args[1:])
		case "cat", "cp", "mkdir", "rm", "sed":
			return forReal(ctx, args)
		case "make", "go":
			return r.checkBuild(args)
		case "openstack":
			return nil
		}
		return fmt.Errorf("no test knows what to do with %s", args[0])
	}
}

// checkBuild finds the targets and packages of a build command, which CI runs in its own right.
func (r *reader) checkBuild(args []string) error {
	makefile, err := os.ReadFile(filepath.Join(r.checkout, "Makefile"))
	r.must(err)
	for _, arg := range args[1:] {
		if args[0] == "make" && !strings.Contains(arg, "=") && !strings.Contains(string(makefile), "\n"+arg+":") {
			return fmt.Errorf("the Makefile has no target %s", arg)
		}
		if _, err := os.Stat(filepath.Join(r.checkout, arg)); err != nil && strings.HasPrefix(arg, "./") {
			return err
		}
	}
	return nil
}

// runStackc keeps a command from any database or Docker engine that the page names.
func (r *reader) runStackc(shell interp.HandlerContext, args []string) error {
	args = slices.Clone(args)
	switch line := strings.Join(args, " "); {
	case strings.Contains(line, "--release"), strings.Contains(line, "://"): // only its flags are read
		args = append(args, "--help")
	case shell.Env.Get("DOCKER_HOST").IsSet():
		args = append(args, "--sim")
	case args[0] == "destroy", args[0] == "recover", strings.HasPrefix(line, "state forget"): // which would ask
		args = append(args, "--yes")
	}
	interrupts := make(chan os.Signal, 1)
	if args[0] == "sim" {
		interrupts <- os.Interrupt
	}
	status := Run(Process{
		Args: args, Stdin: shell.Stdin, Stdout: shell.Stdout, Stderr: shell.Stderr,
		CatchInterrupts: func() <-chan os.Signal { return interrupts },
		Getenv: func(name string) (string, bool) {
			switch exported := shell.Env.Get(name); {
			case name == "STACKC_STATE" && exported.IsSet():
				return filepath.Join(r.folder, "in-place-of-a-database"), true
			case strings.HasPrefix(name, "STACKC_"):
				return exported.String(), exported.IsSet()
			}
			return r.settings[name], r.settings[name] != ""
		},
	})
	if status != 0 {
		return interp.ExitStatus(status)
	}
	return nil
}
