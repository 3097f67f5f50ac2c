package sim

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// RateLimit allows so many requests in any span of time. Method and Path match
// as a Fault's do. One too many gets 413 on Rackspace and 429 elsewhere.
type RateLimit struct {
	Method, Path string
	Requests     int
	Per          time.Duration
}

// rateWindow holds the times of the requests that still count against a limit.
type rateWindow struct {
	path  *regexp.Regexp
	times []time.Time
}

func (c *Cloud) rateLimits() []RateLimit {
	if c.config.RateLimits != nil || !c.rackspace {
		return c.config.RateLimits
	}
	return []RateLimit{
		{http.MethodGet, "^/compute/", 1000, time.Minute},
		{http.MethodPost, "^/compute/", 100, time.Minute},
		{http.MethodPost, "/servers$", 1000, 24 * time.Hour},
		{http.MethodPost, "/os-networksv2$", 100, 24 * time.Hour},
		{http.MethodGet, "/os-virtual-interfacesv2$", 25, time.Minute},
		{http.MethodPost, "/os-virtual-interfacesv2$", 4, time.Minute},
	}
}

// window returns the limit's window and when it next has room.
func (c *Cloud) window(limit RateLimit) (*rateWindow, time.Time) {
	w := c.rates[limit]
	if w == nil {
		w = &rateWindow{path: regexp.MustCompile(limit.Path)}
		c.rates[limit] = w
	}
	for len(w.times) > 0 && c.now.Sub(w.times[0]) >= limit.Per {
		w.times = w.times[1:]
	}
	switch {
	case len(w.times) < limit.Requests:
		return w, c.now
	case len(w.times) == 0:
		return w, c.now.Add(limit.Per)
	}
	return w, w.times[0].Add(limit.Per)
}

// limitRate counts the request, unless it is one too many.
func (c *call) limitRate() *problem {
	if c.direct {
		return nil
	}
	var counted []*rateWindow
	for _, limit := range c.rateLimits() {
		w, free := c.window(limit)
		if !matches(limit.Method, w.path, c.request.Method, c.request.URL.Path) {
			continue
		}
		if free.After(c.now) {
			wait := math.Ceil(free.Sub(c.now).Seconds())
			c.header.Set("Retry-After", strconv.Itoa(int(wait)))
			return &problem{
				status:  byDialect(c.Cloud, http.StatusTooManyRequests, http.StatusRequestEntityTooLarge),
				message: "This request was rate-limited.",
				retryAt: free.Add(time.Second - 1),
			}
		}
		counted = append(counted, w)
	}
	for _, w := range counted {
		w.times = append(w.times, c.now)
	}
	return nil
}

// rateViews is limits.rate in Rackspace's GET /limits.
func (c *call) rateViews() []object {
	views := []object{}
	if !c.rackspace {
		return views
	}
	units := map[time.Duration]string{time.Second: "SECOND", time.Minute: "MINUTE", time.Hour: "HOUR", 24 * time.Hour: "DAY"}
	for _, limit := range c.rateLimits() {
		w, free := c.window(limit)
		views = append(views, object{"regex": limit.Path, "uri": "*", "limit": []object{{
			"verb": limit.Method, "unit": units[limit.Per], "value": limit.Requests,
			"remaining": limit.Requests - len(w.times), "next-available": stamp(free),
		}}})
	}
	return views
}
