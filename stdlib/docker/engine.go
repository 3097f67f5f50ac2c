package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
)

const (
	// greetingTime is how long an engine has to say who it is, and readTime to answer any other read.
	greetingTime = 15 * time.Second
	readTime     = 2 * time.Minute
	// bootTime is how long a server has to start its engine, unless a @timeout says.
	bootTime = 10 * time.Minute
)

// engine is one that has answered.
type engine struct {
	*client.Client
	address, id string
}

// silence is the error of an engine that gave no answer.
type silence struct {
	address string
	cause   error
}

func (s *silence) Error() string {
	return fmt.Sprintf("the Docker engine at %s does not answer: %v", s.address, s.cause)
}

func (s *silence) Unwrap() error { return s.cause }

func isSilence(err error) bool {
	_, silent := errors.AsType[*silence](err)
	return silent
}

// engine returns the engine at an address, which is greeted once in a run.
func (d *Docker) engine(ctx context.Context, address string) (*engine, error) {
	d.mu.Lock()
	open := d.engines[address]
	if open == nil {
		open = sync.OnceValues(func() (*engine, error) { return d.greet(ctx, address) })
		d.engines[address] = open
	}
	d.mu.Unlock()
	e, err := open()
	if errors.Is(err, context.Canceled) { // which says nothing of the engine
		d.mu.Lock()
		delete(d.engines, address)
		d.mu.Unlock()
	}
	return e, err
}

// await greets the engine of a new object afresh, since the run may have put
// another server at its address, and gives that server time to start it.
func (d *Docker) await(ctx context.Context, address string, object driver.Object) (*engine, error) {
	limit := bootTime
	if n := d.nodes[object.Marker.Address]; n != nil {
		limit = cmp.Or(n.Settings.Timeout, limit)
	}
	pace := backoff.NewExponentialBackOff()
	pace.MaxInterval = 3 * time.Second
	waits := d.mayBeBooting(address)
	e, err := backoff.Retry(ctx, func() (*engine, error) {
		e, err := d.greet(ctx, address)
		if err != nil && (!waits || !isSilence(err)) {
			err = backoff.Permanent(err)
		}
		return e, err
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(limit))
	if waits && isSilence(err) {
		return nil, fmt.Errorf("after %v, %w; see that its server starts it and lets this machine in, or give the resource a longer @timeout", limit, err)
	}
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.engines[address] = func() (*engine, error) { return e, nil } //nolint:unparam // The others in the map can fail.
	return e, nil
}

// mayBeBooting reports whether an engine could be on one of the template's servers.
func (d *Docker) mayBeBooting(address string) bool {
	return hostOf(address) != "" && d.hasServers
}

// hostOf returns "" for a socket.
func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Scheme == "tcp" {
		return u.Hostname()
	}
	return ""
}

// greeted returns the addresses that the run has asked at.
func (d *Docker) greeted() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.engines))
}

func (d *Docker) greet(ctx context.Context, address string) (*engine, error) {
	api, err := client.New(d.clientOptions(address)...)
	if err != nil {
		return nil, fmt.Errorf("cannot use the Docker engine at %s: %w", address, err)
	}
	ctx, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	var about client.SystemInfoResult
	if _, err = api.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true}); err == nil {
		about, err = api.Info(ctx, client.InfoOptions{})
	}
	switch {
	case err != nil && !answered(err):
		return nil, &silence{address, err}
	case err != nil:
		return nil, fmt.Errorf("cannot use the Docker engine at %s: %w", address, err)
	}
	return &engine{Client: api, address: address, id: about.Info.ID}, nil
}

func (d *Docker) clientOptions(address string) []client.Opt {
	o := d.options
	options := []client.Opt{
		client.WithHost(address), client.WithUserAgent(cmp.Or(o.UserAgent, "stackc")),
		client.WithHTTPRequestHook(func(r *http.Request) error { return driver.Permit(r.Context()) }),
	}
	certificates := o.Getenv("DOCKER_CERT_PATH")
	switch {
	case o.Transport != nil:
		options = append(options, client.WithHTTPClient(&http.Client{Transport: o.Transport(address)}))
	case hostOf(address) != "" && (certificates != "" || o.Getenv("DOCKER_TLS_VERIFY") != ""):
		file := func(name string) string { return filepath.Join(cmp.Or(certificates, configFolder(o)), name) }
		options = append(options, client.WithTLSClientConfig(file("ca.pem"), file("cert.pem"), file("key.pem")))
	}
	if o.Debug != nil {
		options = append(options, client.WithHTTPResponseHook(func(r *http.Response) {
			fmt.Fprintf(o.Debug, "docker: %s %s -> %d\n", r.Request.Method, withoutNames(r.Request.URL.Path), r.StatusCode)
		}))
	}
	return options
}

// withoutNames cuts the middle out of /VERSION/KIND/NAME/ACTION, since a name may be secret.
func withoutNames(path string) string {
	parts := strings.Split(path, "/")
	if len(parts) < 4 {
		return path
	}
	action := parts[len(parts)-1]
	switch known := slices.Contains([]string{"json", "create", "start", "stop", "archive", "update", "rename", "logs"}, action); {
	case known && len(parts) == 4:
		return path
	case known:
		return strings.Join(parts[:3], "/") + "/…/" + action
	}
	return strings.Join(parts[:3], "/") + "/…"
}

// configFolder returns where Docker's own client keeps its settings, or "".
func configFolder(o Options) string {
	if home := o.Getenv("HOME"); home != "" {
		return cmp.Or(o.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	}
	return o.Getenv("DOCKER_CONFIG")
}
