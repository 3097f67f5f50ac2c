package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// answer is what a scripted cloud does with a request. These tests have no
// network, and their clock is synctest's.
type answer struct {
	status                        int
	body, header                  string
	refuse, drop, truncate, stall bool
	takes                         time.Duration
}

type script func(*http.Request) answer

func (s script) RoundTrip(request *http.Request) (*http.Response, error) {
	a := s(request)
	if a.refuse {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	httptrace.ContextClientTrace(request.Context()).GotConn(httptrace.GotConnInfo{})
	time.Sleep(a.takes)
	if a.stall {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	if a.drop {
		return nil, io.EOF
	}
	var body io.Reader = strings.NewReader(cmp.Or(a.body, `{"thing": {}}`))
	if a.truncate {
		body = io.MultiReader(strings.NewReader(`{"thi`), iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	header := http.Header{"X-Compute-Request-Id": {"req-1"}}
	for line := range strings.Lines(a.header) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header.Set(name, text)
	}
	return &http.Response{StatusCode: cmp.Or(a.status, http.StatusOK), Header: header, Body: io.NopCloser(body), Request: request}, nil
}

func serve(s script, debug io.Writer) *Service {
	provider := newProvider(s, "stackc", debug)
	provider.SetToken("token")
	return &Service{Name: "Nova", Client: gophercloud.ServiceClient{ProviderClient: provider, Endpoint: "http://nova.invalid/v2/"}}
}

// inTurn gives the answers in order, and the last one from then on.
func inTurn(sent *int, answers ...answer) script {
	return func(*http.Request) answer {
		*sent++
		return answers[min(*sent, len(answers))-1]
	}
}

func thing(method string) Call {
	return Call{What: "do it", Method: method, Path: []string{"things"}, Reply: "thing"}
}

func TestRetries(t *testing.T) {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	ok, busy := answer{}, answer{status: 503}
	for _, test := range []struct {
		name, method string
		answers      []answer
		sent         int
		// waits is the least that the call must take, if it is not 0.
		waits   time.Duration
		err     string
		outcome driver.Outcome
	}{
		{name: "a read outlasts faults", method: get, answers: []answer{busy, {drop: true}, {truncate: true}, {refuse: true}, ok}, sent: 5},
		{name: "a read gives up", method: get, answers: []answer{busy}, sent: maxFailures, err: "503"},
		{name: "a read times out twice", method: get, answers: []answer{{stall: true}}, sent: 2, err: "did not answer in time"},
		{name: "a delete is repeated", method: del, answers: []answer{{drop: true}, ok}, sent: 2},
		{name: "an update stays in doubt", method: put, answers: []answer{{drop: true}, {status: 429}}, sent: 9, err: "429", outcome: driver.InDoubt},
		{name: "a refusal stands", method: get, answers: []answer{{status: 409}}, sent: 1, err: "409"},
		{name: "a create meets a 503", method: post, answers: []answer{busy, ok}, sent: 1, err: "503", outcome: driver.InDoubt},
		{name: "a create is dropped", method: post, answers: []answer{{drop: true}, ok}, sent: 1, err: "closed the connection", outcome: driver.InDoubt},
		{name: "a create is cut short", method: post, answers: []answer{{status: 202, truncate: true}}, sent: 1, err: "req-1", outcome: driver.InDoubt},
		{name: "a create times out", method: post, answers: []answer{{stall: true}}, sent: 1, err: "in time", outcome: driver.InDoubt},
		{name: "a create gets a web page", method: post, answers: []answer{{body: "<p>Hi"}}, sent: 1, err: "not from that API", outcome: driver.InDoubt},
		{name: "a create is slow", method: post, answers: []answer{{takes: 2 * time.Minute}}, sent: 1},
		{name: "a create never left", method: post, answers: []answer{{status: 429}, {refuse: true}, ok}, sent: 3},
		{name: "nothing ever answered", method: post, answers: []answer{{refuse: true}}, sent: 1, err: "Nova at http://nova.invalid refused the connection"},
		{name: "seconds", method: post, answers: []answer{{status: 429, header: "Retry-After: 7"}, ok}, sent: 2, waits: 7 * time.Second},
		{name: "a date, by the cloud's clock", method: post, sent: 2, waits: time.Minute, answers: []answer{
			{status: 413, header: "Date: Mon, 01 Jan 1990 00:00:00 GMT\nRetry-After: Mon, 01 Jan 1990 00:01:00 GMT"}, ok,
		}},
		{name: "retryAt", method: post, sent: 2, waits: 30 * time.Second, answers: []answer{
			{status: 413, body: `{"overLimit": {"message": "slow down", "retryAt": "2000-01-01T00:00:30Z"}}`}, ok,
		}},
		{name: "a full quota", method: post, answers: []answer{{status: 413, header: "Retry-After: 0"}, ok}, sent: 1, err: "413"},
		{name: "a wait of hours", method: post, answers: []answer{{status: 413, header: "Retry-After: 7200"}}, sent: 1, err: "a wait of 2h0m0s"},
		{name: "a limit that stays", method: post, answers: []answer{{status: 429}}, sent: maxThrottles, err: "did not lift"},
		{name: "a redirect elsewhere", method: get, answers: []answer{{status: 307, header: "Location: http://other.invalid/"}}, sent: 1, err: "other.invalid"},
		{name: "a redirect to a read", method: post, answers: []answer{{status: 302, header: "Location: /v2/x"}, ok}, sent: 1, err: "302"},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sent, start := 0, time.Now()
				_, err := serve(inTurn(&sent, test.answers...), nil).Do(t.Context(), thing(test.method))
				if sent != test.sent || time.Since(start) < test.waits {
					t.Errorf("sent %d times in %s, want %d in at least %s", sent, time.Since(start), test.sent, test.waits)
				}
				report, failed := errors.AsType[*driver.Error](err)
				if failed != (test.err != "") || failed && (!strings.Contains(err.Error(), test.err) || report.Outcome != test.outcome) {
					t.Errorf("got %+v, want %q with outcome %d", report, test.err, test.outcome)
				}
			})
		})
	}
}

func TestContextEndsAnyWait(t *testing.T) {
	for want, a := range map[driver.Outcome]answer{driver.Refused: {status: 429, header: "Retry-After: 200"}, driver.InDoubt: {stall: true}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			_, err := serve(func(*http.Request) answer { return a }, nil).Do(ctx, thing(http.MethodPost))
			report, _ := errors.AsType[*driver.Error](err)
			if !errors.Is(err, context.DeadlineExceeded) || report.Outcome != want || time.Since(start) != time.Second {
				t.Errorf("got %v with outcome %d after %s, want outcome %d", err, report.Outcome, time.Since(start), want)
			}
		})
	}
}

func createMany(t *testing.T, service *Service, n int) *sync.WaitGroup {
	var group sync.WaitGroup
	for range n {
		group.Go(func() {
			if _, err := service.Do(t.Context(), thing(http.MethodPost)); err != nil {
				t.Error(err)
			}
		})
	}
	return &group
}

func TestPollsPassSlowCreates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var creates atomic.Int64
		service := serve(func(request *http.Request) answer {
			if request.Method == http.MethodGet {
				return answer{}
			}
			creates.Add(1)
			return answer{takes: time.Minute}
		}, nil)
		defer createMany(t, service, 2*maxInFlight).Wait()
		synctest.Wait()
		_, err := service.Do(t.Context(), thing(http.MethodGet))
		if err != nil || creates.Load() != maxInFlight {
			t.Errorf("the poll gave %v after %d creates, want it during the first %d", err, creates.Load(), maxInFlight)
		}
	})
}

func TestCallersSlowDownTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const creates, perSecond = 200, 5
		var mu sync.Mutex
		sent, taken := 0, map[int64]int{}
		createMany(t, serve(func(*http.Request) answer {
			mu.Lock()
			defer mu.Unlock()
			sent++
			if taken[time.Now().Unix()]++; taken[time.Now().Unix()] > perSecond {
				return answer{status: 429, header: "Retry-After: 1", takes: 50 * time.Millisecond}
			}
			return answer{takes: 50 * time.Millisecond}
		}, nil), creates).Wait()
		// Each for itself, they would send some 4,000.
		if sent > 4*creates {
			t.Errorf("%d creates took %d requests", creates, sent)
		}
	})
}

func TestListFollowsOnlyTheQueryOfALink(t *testing.T) {
	var asked []string
	pages := map[string]answer{
		"":         {status: 203, body: `{"things": [1], "things_links": [{"rel": "next", "href": "http://other.invalid/x?marker=1"}]}`},
		"marker=1": {body: `{"things": [2], "next": "/v2/things?marker=2"}`},
		"marker=2": {body: `{"things": [], "next": "/v2/things?marker=2"}`},
	}
	service := serve(func(request *http.Request) answer {
		asked = append(asked, request.URL.Host+request.URL.Path)
		return pages[request.URL.RawQuery]
	}, nil)
	call := Call{What: "list", Path: []string{"things"}, Reply: "things"}
	items, err := service.List(t.Context(), call)
	if got := fmt.Sprint(items, err, asked); got != "[1 2] <nil> ["+strings.TrimSpace(strings.Repeat("nova.invalid/v2/things ", 3))+"]" {
		t.Error(got)
	}
	for _, body := range []string{`{"things": [3], "next": "?marker=2"}`, `{}`} {
		pages["marker=2"] = answer{body: body}
		if _, err := service.List(t.Context(), call); err == nil {
			t.Errorf("a last page of %s gave no error", body)
		}
	}
}

func TestListOutlivesTheObjectThatALinkNames(t *testing.T) {
	page := func(items string, last int) answer {
		return answer{body: fmt.Sprintf(`{"things": [%s], "next": "?marker=%d"}`, items, last)}
	}
	nova := answer{status: 400, body: `{"badRequest": {"message": "marker not found"}}`}
	neutron := answer{status: 404, body: `{"NeutronError": {"type": "PortNotFound", "message": "No port."}}`}
	end := answer{body: `{"things": [9]}`}
	for want, answers := range map[string][]answer{
		"[1 3 9] <nil>":     {page("1, 2", 2), neutron, page("1, 3", 3), end},
		"[1 2 3 5 9] <nil>": {page("1, 2", 2), page("3, 4", 4), nova, page("3, 5", 5), end},
		"[1 5 9] <nil>":     {page("1, 2", 2), page("3, 4", 4), nova, nova, page("1, 5", 5), end},
		// The same link again shows that the refusal has another cause.
		"[] cannot list: Nova answered 400: marker not found (request req-1)": {page("1, 2", 2), nova, page("1, 2", 2)},
		"[] cannot list: Nova answered 404: No port (request req-1)":          {neutron},
	} {
		sent := 0
		items, err := serve(inTurn(&sent, answers...), nil).List(t.Context(), Call{What: "list", Path: []string{"things"}, Reply: "things"})
		if got := fmt.Sprint(items, " ", err); got != want || sent != len(answers) {
			t.Errorf("got %s in %d requests, want %s in %d", got, sent, want, len(answers))
		}
	}
}

func TestErrorsQuoteTheCloud(t *testing.T) {
	for body, want := range map[string]struct {
		message string
		gone    bool
	}{
		`{"itemNotFound": {"code": 404, "message": "No such server."}}`:                   {"No such server", true},
		`{"itemNotFound": {"message": "Missing.", "details": "Truly."}}`:                  {"Missing. Truly", true},
		`{"NeutronError": {"type": "PortNotFound", "message": "No port.", "detail": ""}}`: {"No port", true},
		`{"code": 404, "error": {"type": "EntityNotFound", "message": "No stack"}}`:       {"No stack", true},
		`{"message": "No image.<br /><br />\n\n", "code": "404 Not Found"}`:               {"No image", false},
		"404 Not Found\n\nNo \x1b[2Jpage.\n\n   ":                                         {"404 Not Found No [2Jpage", false},
		"<html><head><title>x</title></head><h1>Not &amp; Found</h1></html>":              {"Not & Found", false},
		" ": {"Not Found", false},
	} {
		_, err := serve(func(*http.Request) answer { return answer{status: 404, body: body} }, nil).Do(t.Context(), thing(""))
		if err.Error() != "cannot do it: Nova answered 404: "+want.message+" (request req-1)" || IsGone(err) != want.gone {
			t.Errorf("%q gave %q, gone: %v", body, err, IsGone(err))
		}
	}
}

func TestSecretsStayOutOfErrorsAndTheLog(t *testing.T) {
	var log strings.Builder
	call := thing(http.MethodPost)
	call.Body = value.Map(value.Entry{Key: "note", Value: value.Spans(value.Span{Text: "key="}, value.Span{Text: "sw0rd'f1sh\nsecond", Secret: true})})
	call.Quotes, call.Query = value.String("hidd3n name").Secret(), map[string][]string{"name": {"hidd3n name"}}
	_, err := serve(func(*http.Request) answer {
		return answer{status: 400, body: `{"badRequest": {"message": "Value: 'key=sw0rd\\'f1sh\\nsecond' of hidd3n name is too long"}}`}
	}, &log).Do(t.Context(), call)
	all := err.Error() + log.String()
	for _, secret := range []string{"sw0rd", "f1sh", "second", "hidd3n", "token"} {
		if strings.Contains(all, secret) {
			t.Errorf("%q is in %s", secret, all)
		}
	}
	if !strings.Contains(err.Error(), "is too long") || !strings.Contains(log.String(), `{"note":"key=******"} -> 400 req-1`) {
		t.Errorf("too little is left of %s", all)
	}
}

func TestPathSegmentsStayText(t *testing.T) {
	got := serve(nil, nil).URL(Call{Path: []string{"a/b?c#d", ".."}})
	if got != "http://nova.invalid/v2/a%2Fb%3Fc%23d/%2E%2E" {
		t.Error(got)
	}
}

func TestTheEndOfPatienceStopsOnlyWaiting(t *testing.T) {
	for name, test := range map[string]struct {
		first   answer
		outcome driver.Outcome
	}{
		"for a rate limit": {answer{status: 429, header: "Retry-After: 200"}, driver.Refused},
		"for a retry":      {answer{status: 503, header: "Retry-After: 200"}, driver.InDoubt},
	} {
		synctest.Test(t, func(t *testing.T) {
			patience, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			sent, start := 0, time.Now()
			_, err := serve(inTurn(&sent, test.first, answer{}), nil).Do(driver.WithPatience(t.Context(), patience), thing(http.MethodPut))
			failure, _ := errors.AsType[*driver.Error](err)
			if sent != 1 || time.Since(start) != time.Second || failure == nil || failure.Outcome != test.outcome {
				t.Errorf("waiting %s: sent %d in %s, and got %v", name, sent, time.Since(start), err)
			}
			// The next step of a create that is under way has nothing to wait for.
			if _, err := serve(inTurn(&sent, answer{takes: time.Minute}), nil).Do(driver.WithPatience(t.Context(), patience), thing(http.MethodPut)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEachAttemptAtAChangeNeedsThePermit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := 0
		ctx := driver.WithPermit(t.Context(), func() error {
			if sent > 0 {
				return errors.New("the lock has gone")
			}
			return nil
		})
		_, err := serve(inTurn(&sent, answer{status: 429}, answer{}), nil).Do(ctx, thing(http.MethodPost))
		if failure, _ := errors.AsType[*driver.Error](err); sent != 1 || failure == nil || failure.Outcome != driver.Refused {
			t.Errorf("sent %d, and got %v", sent, err)
		}
	})
}
