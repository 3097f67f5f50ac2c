//go:build postgres

package pgtest

import (
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Relay is the network between a server and its clients.
type Relay struct {
	server   *Server
	listener net.Listener
	latency  time.Duration
	trips    atomic.Int64
	cut      atomic.Bool
}

// Relay starts one that adds latency to each round trip.
func (s *Server) Relay(t testing.TB, latency time.Duration) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{server: s, listener: listener, latency: latency}
	t.Cleanup(func() { _ = listener.Close() })
	address := s.Address()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client, address)
		}
	}()
	return r
}

func (r *Relay) serve(client net.Conn, address string) {
	defer client.Close() //nolint:errcheck // both sides are done
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close() //nolint:errcheck // both sides are done
	var asked atomic.Bool
	var both sync.WaitGroup
	both.Go(func() { r.forward(client, server, func() { asked.Store(true) }) })
	r.forward(server, client, func() {
		if asked.Swap(false) {
			r.trips.Add(1)
			time.Sleep(r.latency)
		}
	})
	both.Wait()
}

func (r *Relay) forward(from, to net.Conn, before func()) {
	buffer := make([]byte, 1<<20)
	for {
		n, err := from.Read(buffer)
		switch cut := r.cut.Load(); {
		case err != nil && cut:
			return
		case err != nil:
			_ = to.Close() // that passes the end on
			return
		case !cut:
			before()
			_, _ = to.Write(buffer[:n]) // the other direction sees a failure too
		}
	}
}

// URL is the server's, by way of the relay.
func (r *Relay) URL(database string) string {
	return strings.Replace(r.server.URL(database), r.server.Address(), r.listener.Addr().String(), 1)
}

// Trips returns how often a client has been answered since the last call.
func (r *Relay) Trips() int { return int(r.trips.Swap(0)) }

// Cut drops all from now on, and tells neither side.
func (r *Relay) Cut() { r.cut.Store(true) }
