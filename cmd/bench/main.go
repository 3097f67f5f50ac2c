//go:build linux

// Bench runs stackc and its peers in turn on the same work, and prints the times
// and their ratios as Markdown. docs/performance.md says how to set the peers up.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// bench is one run. Its paths are absolute.
type bench struct {
	stackc, shared, peers string
	// cloud is the entry of clouds.yaml to build in, and logs the folder of its access logs.
	cloud, logs string
	rounds      int
	sizes       []int
	// scratch is removed at the end.
	scratch string
}

type suite struct {
	name string
	run  func(*bench)
}

var suites = []suite{
	{"validate", (*bench).validateCluster},
	{"corpus", (*bench).validateCorpus},
	{"scale", (*bench).scale},
	{"commands", (*bench).commands},
	{"cloud", (*bench).realCloud},
	{"sim", (*bench).simulatedCloud},
}

func main() {
	var b bench
	pflag.StringVar(&b.stackc, "stackc", "bin/stackc", "the `PROGRAM` to time")
	pflag.StringVar(&b.shared, "shared", "../shared", "the `DIR` of the workloads, the corpus and the oracle")
	pflag.StringVar(&b.peers, "peers", "bin/peers", "the `DIR` that install-peers filled")
	pflag.StringVar(&b.cloud, "cloud", os.Getenv("STACKC_TEST_CLOUD"), "the `NAME` in clouds.yaml of a cloud with Heat to build in")
	pflag.StringVar(&b.logs, "logs", filepath.Join(os.TempDir(), "openstack-lab", "log"), "the `DIR` of that cloud's access logs")
	pflag.IntVar(&b.rounds, "rounds", 3, "how often each tool deploys to that cloud")
	pflag.IntSliceVar(&b.sizes, "minions", nil, "the sizes of cluster (default 3,30 on the cloud and 100,1000 in the simulator)")
	pflag.Parse()
	if err := b.run(pflag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run runs the suites that are named, or all.
func (b *bench) run(names []string) (err error) {
	defer catch(&err)
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return len(names) > 0 && !slices.Contains(names, s.name) })
	if len(chosen) < len(names) {
		return fmt.Errorf("the suites are validate, corpus, scale, commands, cloud and sim, not %s", strings.Join(names, ", "))
	}
	for _, path := range []*string{&b.stackc, &b.shared, &b.peers} {
		*path = must(filepath.Abs(*path))
	}
	b.scratch = must(os.MkdirTemp("", "stackc-bench-"))
	defer os.RemoveAll(b.scratch) //nolint:errcheck // it is in the system's temporary folder
	processor := regexp.MustCompile(`model name\s*: (.*)|$`).FindSubmatch(must(os.ReadFile("/proc/cpuinfo")))[1]
	fmt.Printf("%d cores, %s, %s\n", runtime.NumCPU(), processor, runtime.Version())
	for _, s := range chosen {
		s.run(b)
	}
	return nil
}

// folder makes a new folder with files in it.
func (b *bench) folder(files map[string]string) string {
	dir := must(os.MkdirTemp(b.scratch, ""))
	// Validate looks for a template's neighbours as far as the top of its repository.
	check(os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	for name, text := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func (b *bench) readShared(name string) string {
	return string(must(os.ReadFile(filepath.Join(b.shared, name))))
}

// failure ends a run by a panic, so that what it has built is still taken down.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}
