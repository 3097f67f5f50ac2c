//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// sample is the cost of one piece of work.
type sample struct {
	wall time.Duration
	// peakMB is zero for work that was not a process of its own.
	peakMB int64
	calls  int
}

// program is a command line that can be run many times.
type program struct {
	path, dir string
	env       []string
	// alsoOK is an exit status other than 0 that is no failure.
	alsoOK int
}

// command gives the program none of the caller's cloud settings but env.
func (p program) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.path, args...)
	cmd.Dir = p.dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, p.env...)
	return cmd
}

// run times the whole process, with its results thrown away.
func (p program) run(args ...string) sample {
	cmd := p.command(args...)
	var problems bytes.Buffer
	cmd.Stderr = &problems
	var err error
	s := timed(func() { err = cmd.Run() })
	if err != nil && cmd.ProcessState.ExitCode() != p.alsoOK {
		check(fmt.Errorf("%s: %w\n%s", cmd, err, problems.Bytes()[max(0, problems.Len()-2000):]))
	}
	s.peakMB = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss / 1024
	return s
}

func (p program) task(args ...string) func() sample {
	return func() sample { return p.run(args...) }
}

func timed(work func()) sample {
	start := time.Now()
	work()
	return sample{wall: time.Since(start)}
}

// inTurn warms each task up, and then gives its median. Taking turns spreads any
// drift of the machine over all of them.
func inTurn(rounds int, tasks ...func() sample) []sample {
	samples := make([][]sample, len(tasks))
	for range 1 + rounds {
		for i, task := range tasks {
			samples[i] = append(samples[i], task())
		}
	}
	medians := make([]sample, len(tasks))
	for i := range tasks {
		medians[i] = median(samples[i][1:])
	}
	return medians
}

func median(samples []sample) sample {
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })[len(samples)/2]
}

func (s sample) time() string {
	if s.wall == 0 {
		return ""
	}
	if s.wall < time.Second {
		return fmt.Sprintf("%.3g ms", s.wall.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", s.wall.Seconds())
}

func (s sample) memory() string { return fmt.Sprintf("%d MB", s.peakMB) }

// over says how many times as long s took as other.
func (s sample) over(other sample) string {
	return fmt.Sprintf("%.3gx", s.wall.Seconds()/other.wall.Seconds())
}

func table(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	row(columns...)
	row(slices.Repeat([]string{"---"}, len(columns))...)
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }
