package rest

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// throttling returns how long a reply asks the client to stay away, and whether
// it is a rate limit. Rackspace's rate limit is a 413, which elsewhere is a full
// quota or a large body: only the former names a time to come back.
func throttling(response *http.Response, body []byte) (retryAfter time.Duration, throttled bool) {
	if response.StatusCode < http.StatusBadRequest {
		return 0, false
	}
	complaint := readComplaint(body)
	retryAfter, named := parseRetry(response, response.Header.Get("Retry-After"))
	if !named {
		retryAfter, named = parseRetry(response, complaint.retryAt)
	}
	if response.StatusCode == http.StatusRequestEntityTooLarge {
		return retryAfter, named && !strings.Contains(strings.ToLower(complaint.message), "quota")
	}
	return retryAfter, response.StatusCode == http.StatusTooManyRequests
}

// parseRetry reads seconds or a date. A date is held against the cloud's own
// clock, which may not agree with ours.
func parseRetry(response *http.Response, text string) (wait time.Duration, named bool) {
	const year = 365 * 24 * 60 * 60
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, year) * float64(time.Second)), true
	}
	at, err := http.ParseTime(text)
	if err != nil {
		if at, err = time.Parse(time.RFC3339, text); err != nil {
			return 0, false
		}
	}
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, at.Sub(now)), true
}
