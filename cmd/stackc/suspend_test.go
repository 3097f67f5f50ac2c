//go:build postgres && unix

package main

import (
	"flag"
	"net/http"
	"strings"
	"sync"
	"syscall"

	"github.com/stackc/stackc/stdlib/sim"
)

var suspend = flag.Bool("suspend", false, "suspend a run for the whole of its lease, which takes a minute and a half")

// A laptop that wakes on another network is not told that its session has ended.
func wakingHolder(m *team) {
	m.stackc("deploy", "stack.kdsl")
	m.write("edited.kdsl", strings.ReplaceAll(twoInARow, "cirros", "coreos"))
	arrived, released := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	m.Cleanup(release)
	m.cloud.Inject(sim.Fault{Method: http.MethodPost, Path: "/action$", Status: http.StatusTooManyRequests, Hook: func(sim.Request) {
		close(arrived)
		<-released
	}})
	network := m.server.Relay(m.t, 0)
	sleeper := m.start("deploy", "edited.kdsl", "--stack", "stack", "--yes", "--state", network.URL(m.database))
	m.Cleanup(func() { _ = sleeper.Process.Kill() })
	<-arrived
	m.ok(sleeper.Process.Signal(syscall.SIGSTOP))
	network.Cut()
	release()

	m.stackc("deploy", "stack.kdsl", "--yes", "--lock-timeout", "5m")
	before := len(m.cloud.Requests())
	m.ok(sleeper.Process.Signal(syscall.SIGCONT))
	m.said(m.wait(sleeper, 1), "the connection was lost")
	for _, r := range m.cloud.Requests()[before:] {
		if r.Method != http.MethodGet {
			m.Errorf("without the lock, it sent %s %s", r.Method, r.Path)
		}
	}
}
