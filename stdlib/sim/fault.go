package sim

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Always is the Fault.Times of a fault that lasts until it is removed.
const Always = -1

// Fault disturbs the requests that it matches. Of several that match, all those
// with only a Hook apply, and the oldest of the rest.
type Fault struct {
	// Method is "" for any.
	Method string
	// Path is a regular expression to find in the URL's path, such as `/servers$`.
	Path string
	// Skip is how many matching requests pass first.
	Skip int
	// Times is how many requests are disturbed. Zero means one.
	Times int
	// After lets the request take effect first. Otherwise Status, Drop and
	// Truncate keep it from taking any.
	After bool

	// Status replaces the reply with an error in the service's own shape.
	Status     int
	Message    string
	RetryAfter string
	// Drop closes the connection with no reply. Go's client then repeats a GET
	// by itself, if it had used the connection before.
	Drop bool
	// Truncate sends the status, the headers and half of the body. Without
	// After or Status, that is half of a 500.
	Truncate bool

	// Hook sees the request, and holds it for as long as it blocks. It may call
	// the Cloud. With After, Request.Status is that of the undisturbed reply.
	Hook func(Request)
}

type armedFault struct {
	Fault
	path *regexp.Regexp
}

// Inject arms a fault until it is used up or removed. It panics on a bad Path.
func (c *Cloud) Inject(fault Fault) (remove func()) {
	fault.Times = cmp.Or(fault.Times, 1)
	armed := &armedFault{fault, regexp.MustCompile(fault.Path)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, armed)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		armed.Times = 0
	}
}

// Request is an entry of the request log.
type Request struct {
	Service Service
	Method  string
	// Path is the URL's whole path, such as /compute/v2.1/servers.
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte
	// Status is 0 while the request is being served, and if it got no reply.
	Status int
}

// Requests returns the log, in the order of arrival.
func (c *Cloud) Requests() []Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests := make([]Request, len(c.log))
	for i, r := range c.log {
		requests[i] = *r
	}
	return requests
}

// Count returns how many logged requests a Fault with this Method and Path matches.
func (c *Cloud) Count(method, path string) int {
	pattern := regexp.MustCompile(path)
	return len(slices.DeleteFunc(c.Requests(), func(r Request) bool { return !matches(method, pattern, r.Method, r.Path) }))
}

// ClearRequests empties the log.
func (c *Cloud) ClearRequests() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = nil
}

func matches(wantMethod string, wantPath *regexp.Regexp, method, path string) bool {
	return (wantMethod == "" || wantMethod == method) && wantPath.MatchString(path)
}

// treatment is what is in store for one request.
type treatment struct {
	latency time.Duration
	hooks   []Fault
	fault   *Fault
}

// admit logs the request and uses up the faults that it meets.
func (c *call) admit() (*Request, treatment) {
	r := c.request
	logged := &Request{Service: c.service, Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header, Body: c.body}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = append(c.log, logged)
	c.newest = c.maxMicroversion()
	plan := treatment{latency: c.config.Latency}
	c.faults = slices.DeleteFunc(c.faults, func(f *armedFault) bool { return f.Times == 0 })
	for _, f := range c.faults {
		breaks := f.Status != 0 || f.Drop || f.Truncate
		if breaks && plan.fault != nil || !matches(f.Method, f.path, r.Method, r.URL.Path) {
			continue
		}
		if f.Skip > 0 {
			f.Skip--
			continue
		}
		f.Times--
		if breaks {
			plan.fault = new(f.Fault)
		}
		if f.Hook != nil {
			plan.hooks = append(plan.hooks, f.Fault)
		}
	}
	return logged, plan
}

func (t treatment) runHooks(after bool, r Request) {
	for _, f := range t.hooks {
		if f.After == after {
			f.Hook(r)
		}
	}
}

// replace returns what the client gets in place of answer.
func (f *Fault) replace(c *call, answer response) response {
	switch {
	case f.Drop:
		return response{}
	case f.Status == 0 && f.After:
		return answer
	}
	status := cmp.Or(f.Status, http.StatusInternalServerError)
	p := &problem{status: status, message: cmp.Or(f.Message, http.StatusText(status))}
	if f.RetryAfter != "" {
		c.header.Set("Retry-After", f.RetryAfter)
	}
	if c.rackspace && status == http.StatusRequestEntityTooLarge {
		p.retryAt, _ = http.ParseTime(f.RetryAfter)
		if seconds, err := strconv.Atoi(f.RetryAfter); err == nil {
			p.retryAt = time.Now().Add(time.Duration(seconds) * time.Second)
		}
	}
	return c.encode(c.explain(p))
}

// cut breaks the connection, if the fault is of that kind, and then does not return.
func (f *Fault) cut(w http.ResponseWriter, answer response) {
	if f.Truncate && !f.Drop {
		w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)+1))
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body[:len(answer.body)/2])
		_ = http.NewResponseController(w).Flush()
	}
	if f.Truncate || f.Drop {
		panic(http.ErrAbortHandler)
	}
}
