// Package rest makes requests to OpenStack services through gophercloud. What
// every request needs is here, once: time-outs, a limit on requests in flight,
// retries of what is safe to repeat, paging, and errors that quote the cloud
// without quoting a secret.
package rest

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/value"
)

const connectTimeout = 10 * time.Second

// Dial opens a connection, as net.Dialer.DialContext does.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// NewProvider returns a client that has yet to log in. If debug is not nil, it
// gets a line for each request. dial may be nil.
func NewProvider(tlsConfig *tls.Config, dial Dial, userAgent string, debug io.Writer) *gophercloud.ProviderClient {
	if dial == nil {
		dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	return newProvider(&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxInFlight,
		IdleConnTimeout:     30 * time.Second,
	}, userAgent, debug)
}

func newProvider(base http.RoundTripper, userAgent string, debug io.Writer) *gophercloud.ProviderClient {
	provider := &gophercloud.ProviderClient{
		HTTPClient: http.Client{Transport: newTransport(base, debug), CheckRedirect: checkRedirect},
	}
	provider.UseTokenLock()
	provider.UserAgent.Prepend(userAgent)
	return provider
}

// checkRedirect keeps tokens and passwords on the host that they were meant
// for, and keeps a POST from turning into a GET that seems to succeed.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || origin(next.URL) != origin(first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// Service is one API of a cloud.
type Service struct {
	// Name is what messages call it, such as Nova.
	Name string
	// Client has the service's type and its versioned endpoint, with a final slash.
	Client gophercloud.ServiceClient
}

// Call is one request.
type Call struct {
	// What completes "cannot ...", as in "create the server".
	What string
	// Method is GET if it is empty.
	Method string
	// Path holds the segments below the endpoint, not yet escaped.
	Path  []string
	Query url.Values
	Body  value.Value
	// Unlogged keeps Body out of the log, as it may hold secrets that are not marked.
	Unlogged bool
	// Microversion is the N of Nova's version 2.N or Cinder's 3.N, or 0 to ask for none.
	Microversion int
	// Repeatable marks a POST that does no harm if it takes effect twice.
	Repeatable bool
	// Creates marks a PUT that makes something, and is refused if it is sent again.
	Creates bool
	// Reply is the key of the reply whose value is wanted, or Whole. Without
	// one, the reply is not read.
	Reply string
	// Quotes holds what went into the request apart from Body. The secrets of
	// both are removed from errors and from the log.
	Quotes value.Value
	// RequestID, if not nil, is given the cloud's id for a request that succeeds.
	RequestID *string
}

// Whole is the Call.Reply of a service that does not wrap its objects.
const Whole = "."

// Do makes a call. Its error is a *Failure.
func (s *Service) Do(ctx context.Context, call Call) (value.Value, error) {
	reply, err := s.send(ctx, call)
	if call.Reply == Whole {
		return reply, err
	}
	return reply.Get(call.Reply), err
}

func (s *Service) send(ctx context.Context, call Call) (reply value.Value, err error) {
	client := s.Client
	if call.Microversion > 0 {
		major := "2."
		if client.Type == "block-storage" {
			major = "3."
		}
		client.Microversion = major + strconv.Itoa(call.Microversion)
	}
	options := gophercloud.RequestOpts{KeepResponseBody: true, OkCodes: []int{
		http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNonAuthoritativeInfo, http.StatusNoContent,
	}}
	if !call.Body.IsNull() {
		options.JSONBody = call.Body
	}
	err = s.Run(ctx, call, func(ctx context.Context) error {
		response, err := client.Request(ctx, call.method(), s.URL(call), &options)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if call.RequestID != nil {
			*call.RequestID = requestID(response.Header)
		}
		if call.Reply == "" {
			return nil
		}
		// The transport has read the body already, so this cannot fail. A body
		// that is not JSON is left as null.
		data, _ := io.ReadAll(response.Body)
		reply, _ = value.ParseJSON(data)
		if reply.Kind() != value.MapKind || call.Reply != Whole && reply.Get(call.Reply).IsNull() {
			return errStrangeReply
		}
		return nil
	})
	return reply, err
}

// Run is Do for a request that one of gophercloud's own functions makes with
// the context that it is given. call only describes it.
func (s *Service) Run(ctx context.Context, call Call, request func(context.Context) error) error {
	if err := request(context.WithValue(ctx, callKey{}, call)); err != nil {
		return s.explain(call, err)
	}
	return nil
}

// callKey is how a Call travels through gophercloud to the transport.
type callKey struct{}

// URL returns the address that a call goes to.
func (s *Service) URL(call Call) string {
	segments := make([]string, len(call.Path))
	for i, segment := range call.Path {
		segments[i] = url.PathEscape(segment)
		if strings.Trim(segment, ".") == "" {
			segments[i] = strings.ReplaceAll(segment, ".", "%2E")
		}
	}
	address := s.Client.ServiceURL(segments...)
	if len(call.Query) == 0 {
		return address
	}
	return fmt.Sprintf("%s?%s", address, call.Query.Encode())
}

func (c Call) method() string {
	if c.Method == "" {
		return http.MethodGet
	}
	return c.Method
}
