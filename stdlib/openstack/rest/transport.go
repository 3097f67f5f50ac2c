package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stackc/stackc/runtime/driver"
)

const (
	readTimeout = time.Minute
	// writeTimeout allows for a busy Nova, which answers creates one by one.
	writeTimeout = 5 * time.Minute
	maxReplySize = 256 << 20

	// maxFailures bounds the attempts that meet a server error or no reply.
	maxFailures = 6
	// maxThrottles bounds the attempts that are throttled while no other
	// request gets through either.
	maxThrottles = 8
	firstDelay   = 200 * time.Millisecond
	maxDelay     = 10 * time.Second
	// maxRetryAfter is the longest that the cloud may ask a request to wait,
	// and maxPatience the longest that all of its waits may take.
	maxRetryAfter = 5 * time.Minute
	maxPatience   = 30 * time.Minute
)

// transport lies under gophercloud, whose own retries would repeat a create.
type transport struct {
	base http.RoundTripper
	log  *log.Logger

	mu    sync.Mutex
	hosts map[string]*host
}

// host has a gate for reads and another for changes, so that polls never
// queue behind slow creates.
type host struct {
	reads, writes *gate
	answered      atomic.Bool
}

func newTransport(base http.RoundTripper, debug io.Writer) *transport {
	t := &transport{base: base, hosts: map[string]*host{}}
	if debug != nil {
		t.log = log.New(debug, "", log.Ltime|log.Lmicroseconds)
	}
	return t
}

func (t *transport) host(name string) *host {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hosts[name] == nil {
		t.hosts[name] = &host{reads: newGate(), writes: newGate()}
	}
	return t.hosts[name]
}

// attempt is one sending of a request. As an error, it is the last one.
type attempt struct {
	sent time.Time
	// connected is false if the request certainly never left.
	connected bool
	// err is why there is no whole reply.
	err      error
	response *http.Response
	body     []byte
	// throttled is a refusal that only asks for less haste.
	throttled  bool
	retryAfter time.Duration
	// inDoubt is set if this attempt or an earlier one may have taken effect.
	inDoubt bool
}

func (*attempt) Error() string { return "the request failed" }

func (a *attempt) failed() bool {
	return a.err != nil || a.response.StatusCode >= http.StatusInternalServerError && a.response.StatusCode != http.StatusNotImplemented
}

// pushedBack reports a sign that the cloud has more requests than it can take.
func (a *attempt) pushedBack() bool { return a.throttled || a.failed() }

// RoundTrip returns a response whose body is in memory, or else an *attempt.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	call, _ := ctx.Value(callKey{}).(Call)
	r := retries{host: t.host(request.URL.Host), start: time.Now(), repeatable: call.Repeatable || request.Method != http.MethodPost && !call.Creates}
	timeout := writeTimeout
	if r.gate = r.host.writes; request.Method == http.MethodGet || request.Header.Get("X-Auth-Token") == "" {
		// A login counts as a read: everything waits for it, and it is quick.
		r.gate, timeout = r.host.reads, readTimeout
	}
	inDoubt, patience := false, driver.Patience(ctx)
	for {
		if err := r.gate.enter(ctx, patience); err != nil {
			return nil, &attempt{err: err, inDoubt: inDoubt}
		}
		a := t.send(request, timeout)
		inDoubt = inDoubt || a.connected && a.failed()
		a.inDoubt = inDoubt
		delay, again := r.judge(a)
		pause := time.Duration(0)
		if a.throttled && again {
			pause, delay = delay, 0
		}
		r.gate.leave(a, pause)
		t.record(call, request, a)
		switch {
		case !a.pushedBack():
			a.response.Body = io.NopCloser(bytes.NewReader(a.body))
			return a.response, nil
		case !again || ctx.Err() != nil || patience.Err() != nil:
			return nil, a
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		case <-patience.Done():
			return nil, a
		}
	}
}

var (
	errTooLarge = errors.New("the reply is too large")
	// errForbidden is an interruption, since whoever withheld the permit says why.
	errForbidden = fmt.Errorf("the request has no permit: %w", context.Canceled)
)

func (t *transport) send(request *http.Request, timeout time.Duration) *attempt {
	if request.Method != http.MethodGet && driver.Permit(request.Context()) != nil {
		return &attempt{sent: time.Now(), err: errForbidden}
	}
	ctx, cancel := context.WithTimeoutCause(request.Context(), timeout, errTimeout)
	defer cancel()
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	request = request.Clone(httptrace.WithClientTrace(ctx, trace))
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // a reader over bytes
	}
	a := &attempt{sent: time.Now()}
	response, err := t.base.RoundTrip(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		a.response = response
		if a.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplySize+1)); len(a.body) > maxReplySize {
			err = errTooLarge
		}
	}
	a.connected, a.err = connected.Load(), err
	switch {
	case err == nil:
		a.retryAfter, a.throttled = throttling(response, a.body)
	case errors.Is(context.Cause(ctx), errTimeout):
		a.err = errTimeout
	case ctx.Err() != nil:
		a.err = ctx.Err()
	}
	return a
}

// retries decides whether and when one request is sent again.
type retries struct {
	host       *host
	gate       *gate
	start      time.Time
	repeatable bool

	failures, throttles int
	lastThrottled       time.Time
}

func (r *retries) judge(a *attempt) (delay time.Duration, again bool) {
	if a.response != nil {
		r.host.answered.Store(true)
	}
	switch {
	case a.retryAfter > maxRetryAfter, time.Since(r.start) > maxPatience:
		return 0, false
	case a.throttled:
		if r.gate.servedSince(r.lastThrottled) {
			r.throttles = 0
		}
		r.throttles, r.lastThrottled = r.throttles+1, time.Now()
		return max(a.retryAfter, backoff(r.throttles)), r.throttles < maxThrottles
	case !a.failed(), errors.Is(a.err, errTooLarge), errors.Is(a.err, errForbidden):
		return 0, false
	case !r.host.answered.Load() && (!a.connected || isRejection(a.err)):
		// More likely a wrong address or certificate than a passing fault.
		return 0, false
	case errors.Is(a.err, errTimeout):
		// A time-out has cost enough to count for several failures.
		r.failures += maxFailures / 2
	default:
		r.failures++
	}
	return max(a.retryAfter, backoff(r.failures)), r.failures < maxFailures && (r.repeatable || !a.connected)
}

// backoff doubles with each attempt, and is spread so that callers part ways.
func backoff(attempts int) time.Duration {
	delay := min(maxDelay, firstDelay<<(attempts-1))
	return delay/2 + rand.N(delay/2)
}
