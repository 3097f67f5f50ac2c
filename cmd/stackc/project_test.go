package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

// project is a folder in which stackc runs as a process, with one cloud and
// none of the developer's own settings.
type project struct {
	testing.TB
	dir string
	env []string
}

func newProject(t testing.TB, env ...string) *project {
	dir := t.TempDir()
	return &project{TB: t, dir: dir, env: append(env, "HOME="+dir, "PATH="+os.Getenv("PATH"), "GORACE="+os.Getenv("GORACE"))}
}

// simulated returns a project whose cloud is a new simulator.
func simulated(t testing.TB, config sim.Config) (*project, *sim.Cloud) {
	cloud, err := sim.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cloud.Close() })
	p := newProject(t, "OS_CLOUD=sim")
	p.write("clouds.yaml", cloud.CloudsYAML())
	return p, cloud
}

func (p *project) write(name, text string) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
}

// run is one process.
type run struct {
	*exec.Cmd
	stdout, stderr stream
}

// stream is output that can be read while it is being written.
type stream struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// await returns once text has been written.
func (s *stream) await(text string) {
	for !strings.Contains(s.String(), text) {
		time.Sleep(time.Millisecond)
	}
}

func (p *project) start(args ...string) *run {
	p.Helper()
	return p.launch(p.command(args...))
}

func (p *project) command(args ...string) *run {
	r := &run{Cmd: exec.Command("stackc", args...)}
	r.Dir, r.Env, r.Stdout, r.Stderr = p.dir, p.env, &r.stdout, &r.stderr
	return r
}

func (p *project) launch(r *run) *run {
	p.Helper()
	if err := r.Start(); err != nil {
		p.Fatal(err)
	}
	return r
}

// wait requires r to end with the given exit status.
func (p *project) wait(r *run, status int) *run {
	p.Helper()
	if err := r.Wait(); r.ProcessState.ExitCode() != status {
		p.Fatalf("%v: %v, want exit status %d\n%s%s", r.Args, err, status, &r.stdout, &r.stderr)
	}
	return r
}

// stackc runs a command that must succeed.
func (p *project) stackc(args ...string) *run {
	p.Helper()
	return p.wait(p.start(args...), 0)
}

// decode reads what a command that must succeed writes as JSON.
func decode[T any](p *project, args ...string) (result T) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.stackc(args...).stdout.String()), &result); err != nil {
		p.Fatal(err)
	}
	return result
}
