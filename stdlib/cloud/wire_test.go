package cloud_test

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/stackc/stackc/runtime/chaos"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// wire is a network in memory, on which the clock of package synctest can run.
type wire struct {
	arrivals chan net.Conn
	closed   chan struct{}
}

func newWire() *wire { return &wire{arrivals: make(chan net.Conn), closed: make(chan struct{})} }

func (w *wire) Accept() (net.Conn, error) {
	select {
	case conn := <-w.arrivals:
		return conn, nil
	case <-w.closed:
		return nil, net.ErrClosed
	}
}

func (w *wire) Close() error { close(w.closed); return nil }

func (*wire) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

// dialer returns the dialer of a process that lives as long as alive. Each of
// its requests for a change is a step of the fuse, if there is one.
func (w *wire) dialer(alive context.Context, fuse *chaos.Fuse) rest.Dial {
	return func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		select {
		case w.arrivals <- server:
		case <-alive.Done():
			return nil, net.ErrClosed
		}
		conn := &fusedConn{Conn: client, fuse: fuse}
		context.AfterFunc(alive, func() { _ = conn.Close() })
		return conn, nil
	}
}

type fusedConn struct {
	net.Conn
	fuse *chaos.Fuse
	// last is set while it sends the request that its process dies on.
	last atomic.Bool
}

func (c *fusedConn) Write(data []byte) (int, error) {
	if c.fuse == nil {
		return c.Conn.Write(data)
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		if len(data) < len(method) || string(data[:len(method)]) != method {
			continue
		}
		c.last.Store(true)
		dead, lands := c.fuse.Step()
		if lands {
			_, _ = c.Conn.Write(data) // nobody is left to hear how it went
		}
		if c.last.Store(false); dead {
			_ = c.Conn.Close()
		}
	}
	return c.Conn.Write(data)
}

func (c *fusedConn) Close() error {
	if c.last.Load() {
		return nil
	}
	return c.Conn.Close()
}
