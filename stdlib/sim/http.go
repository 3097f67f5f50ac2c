package sim

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"
)

// maxBody is more than any request that a real cloud would take.
const maxBody = 16 << 20

// object is a JSON object on its way out.
type object = map[string]any

type link struct {
	Rel  string `json:"rel"`
	Href string `json:"href"`
}

// reply is a handler's answer. A string body is plain text, nil is none, and
// anything else is JSON.
type reply struct {
	status int
	body   any
}

func ok(body any) (reply, *problem) { return reply{http.StatusOK, body}, nil }
func accepted() (reply, *problem)   { return reply{status: http.StatusAccepted}, nil }
func noContent() (reply, *problem)  { return reply{status: http.StatusNoContent}, nil }

// call is a request as its handler sees it.
type call struct {
	endpoint
	request *http.Request
	query   url.Values
	body    []byte
	// header is the reply's.
	header http.Header
	// minor is the N of Nova's microversion 2.N, and 0 on Rackspace.
	minor int
	// newest is the highest minor that the cloud offered at the time.
	newest int
	// direct marks a call of Cloud.Do, which needs no token and meets no rate limit.
	direct bool
}

// response is a reply ready to send, sharing no memory with the cloud.
type response struct {
	status int
	body   []byte
}

type route struct {
	endpoint
	handle    func(*call) (reply, *problem)
	anonymous bool
}

func (rt route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	c := &call{endpoint: rt.endpoint, request: r, query: r.URL.Query(), body: body, header: w.Header()}
	if err != nil {
		c.encode(c.explain(refuse(http.StatusRequestEntityTooLarge, "Request is too large."))).send(w)
		return
	}
	if _, c.direct = w.(*recorder); c.direct {
		rt.run(c).send(w)
		return
	}
	logged, plan := c.admit()
	// A request takes effect even if its client has given up, as on a real cloud.
	time.Sleep(plan.latency)
	plan.runHooks(false, *logged)
	var answer response
	if plan.fault == nil || plan.fault.After {
		answer = rt.run(c)
	}
	seen := *logged
	seen.Status = answer.status
	plan.runHooks(true, seen)
	if plan.fault != nil {
		answer = plan.fault.replace(c, answer)
	}
	c.mu.Lock()
	logged.Status = answer.status
	c.mu.Unlock()
	if plan.fault != nil {
		plan.fault.cut(w, answer)
	}
	answer.send(w)
}

// run lets the request take effect and saves the effect.
func (rt route) run(c *call) (answer response) {
	err := c.change(func() {
		c.header.Set("Date", c.now.UTC().Format(http.TimeFormat))
		result, p := rt.check(c)
		if p != nil {
			result = c.explain(p)
		}
		answer = c.encode(result)
	})
	if err != nil {
		return c.encode(c.explain(refuse(http.StatusInternalServerError, "%v", err)))
	}
	return answer
}

func (rt route) check(c *call) (reply, *problem) {
	if !rt.anonymous && !c.direct && !c.tokenValid(c.request.Header.Get("X-Auth-Token")) {
		return reply{}, errUnauthorized()
	}
	if p := c.limitRate(); p != nil {
		return reply{}, p
	}
	if p := c.negotiate(); p != nil {
		return reply{}, p
	}
	return rt.handle(c)
}

// encode turns a reply into bytes and gives it a request id.
func (c *call) encode(r reply) response {
	id := "req-" + uuid.NewString()
	if c.service == Compute {
		c.header.Set("X-Compute-Request-Id", id)
	}
	if c.service != Compute || c.newest >= 46 {
		c.header.Set("X-Openstack-Request-Id", id)
	}
	switch body := r.body.(type) {
	case nil:
		return response{status: r.status}
	case string:
		c.header.Set("Content-Type", "text/plain; charset=UTF-8")
		return response{r.status, []byte(body)}
	}
	c.header.Set("Content-Type", "application/json")
	return response{r.status, mustJSON(r.body)}
}

// mustJSON encodes the simulator's own values, which cannot fail.
func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func (r response) send(w http.ResponseWriter) {
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A client that has gone is not the cloud's trouble.
}
