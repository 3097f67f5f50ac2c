package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/runtime/driver"
)

var (
	errTimeout      = errors.New("no reply came in time")
	errStrangeReply = errors.New("the reply is not what that service sends")
)

// Failure is a call that did not succeed. It wraps Report.
type Failure struct {
	Report driver.Error
	// Status is that of the reply, or 0 if there was none.
	Status int
	// Kind is the cloud's name for the error, such as NetworkInUse. It is empty
	// if the reply was not in an API's own form, as a proxy's is not.
	Kind string
	// Untrusted is set if the service's certificate could not be verified.
	Untrusted bool

	cause error
}

func (f *Failure) Error() string { return f.Report.Error() }

// Unwrap gives the report, and the context's error if that ended the call.
func (f *Failure) Unwrap() []error {
	if f.cause == nil {
		return []error{&f.Report}
	}
	return []error{&f.Report, f.cause}
}

// Answered returns the failure in err if the cloud answered with that status.
func Answered(err error, status int) (*Failure, bool) {
	failure, ok := errors.AsType[*Failure](err)
	return failure, ok && failure.Status == status
}

// IsGone reports whether the service itself said that there is no such object.
// A 404 from a proxy proves nothing, and believing it would orphan the object.
func IsGone(err error) bool {
	failure, ok := Answered(err, http.StatusNotFound)
	return ok && failure.Kind != ""
}

// IsDeclined reports whether the cloud understood a call and said no.
func IsDeclined(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && (failure.Status >= http.StatusBadRequest && failure.Status <= http.StatusConflict || failure.Status == http.StatusNotImplemented)
}

func refusal(call Call, reason string) *Failure {
	return &Failure{Report: driver.Error{Message: "cannot " + call.What + ": " + reason}}
}

func (s *Service) explain(call Call, err error) error {
	if again, ok := errors.AsType[*gophercloud.ErrErrorAfterReauthentication](err); ok {
		err = again.ErrOriginal
	}
	if login, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return refusal(call, s.Name+" no longer takes the token, and logging in again failed: "+login.ErrReauth.Error())
	}
	if answer, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok {
		return s.explainAnswer(call, answer.Actual, answer.ResponseHeader, answer.Body)
	}
	a, ok := errors.AsType[*attempt](err)
	if !ok {
		a = outsideTransport(err)
	}
	failure := s.explainAttempt(call, a)
	if a.inDoubt && call.method() != http.MethodGet {
		failure.Report.Outcome = driver.InDoubt
	}
	return failure
}

// outsideTransport accounts for what went wrong before a request could be sent,
// or in reading a reply that claimed success.
func outsideTransport(err error) *attempt {
	_, malformed := errors.AsType[*url.Error](err)
	if malformed || isInterruption(err) {
		return &attempt{err: err}
	}
	return &attempt{err: errStrangeReply, connected: true, inDoubt: true}
}

func isInterruption(err error) bool {
	// Not errors.Is for the deadline, which a time-out in dialling also matches.
	_, network := errors.AsType[*net.OpError](err)
	return errors.Is(err, context.Canceled) || !network && errors.Is(err, context.DeadlineExceeded)
}

func (s *Service) explainAttempt(call Call, a *attempt) *Failure {
	var failure *Failure
	switch {
	case a.err == nil:
		failure = s.explainAnswer(call, a.response.StatusCode, a.response.Header, a.body)
	case isInterruption(a.err):
		failure = refusal(call, "the wait for "+s.Name+" was cut short")
		failure.cause = a.err
	default:
		failure = refusal(call, fmt.Sprintf("%s at %s %s", s.Name, s.address(), trouble(a.err)))
		_, failure.Untrusted = errors.AsType[*tls.CertificateVerificationError](a.err)
		if a.response != nil {
			failure.Report.RequestID = requestID(a.response.Header)
		}
	}
	failure.Report.RetryAfter = a.retryAfter
	switch {
	case a.retryAfter > maxRetryAfter:
		failure.Report.Message += fmt.Sprintf("; it asks for a wait of %s, and stackc waits at most %s, so try again then",
			a.retryAfter.Round(time.Second), maxRetryAfter)
	case a.throttled:
		failure.Report.Message += "; the rate limit did not lift, so try again later"
	}
	return failure
}

// address is the endpoint without any password that is written into it.
func (s *Service) address() string {
	if endpoint, err := url.Parse(s.Client.Endpoint); err == nil {
		return origin(endpoint)
	}
	return "an address that is not a URL"
}

func (s *Service) explainAnswer(call Call, status int, header http.Header, body []byte) *Failure {
	complaint := readComplaint(body)
	text := cmp.Or(Tidy(call.scrub(complaint.message)), http.StatusText(status))
	if target, err := url.Parse(header.Get("Location")); err == nil && target.Host != "" && status < http.StatusBadRequest {
		text = "a redirect to " + origin(target) + ", which stackc does not follow with credentials"
	}
	failure := refusal(call, fmt.Sprintf("%s answered %d: %s", s.Name, status, text))
	failure.Status, failure.Kind, failure.Report.RequestID = status, complaint.kind, requestID(header)
	return failure
}

func requestID(header http.Header) string {
	return cmp.Or(header.Get("X-Openstack-Request-Id"), header.Get("X-Compute-Request-Id"), header.Get("X-Trans-Id"))
}

// trouble says why a service gave no reply, as the end of a sentence about it.
func trouble(err error) string {
	_, noName := errors.AsType[*net.DNSError](err)
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, wrongHost := errors.AsType[x509.HostnameError](err)
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	network, _ := errors.AsType[net.Error](err)
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errStrangeReply):
		return "sent a reply that is not from that API"
	case errors.Is(err, errTooLarge):
		return fmt.Sprintf("sent a reply of more than %d MiB", maxReplySize>>20)
	case noName:
		return "has a host name that cannot be resolved"
	case unknownAuthority:
		return "has a certificate from an authority that this machine does not trust"
	case wrongHost:
		return "has a certificate for another host name"
	case unverified:
		return "has a certificate that has expired or is not valid"
	case notTLS:
		return "does not speak HTTPS"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused the connection"
	case errors.Is(err, errTimeout), network != nil && network.Timeout():
		return "did not answer in time"
	case isRejection(err):
		return "broke off the TLS handshake, as a server does that wants a client certificate"
	case operation != nil && operation.Op != "read" && operation.Op != "write":
		return "cannot be reached"
	}
	return "closed the connection before its reply was complete"
}

// isRejection reports a TLS alert from the server, which under TLS 1.3 comes
// only after the client takes the connection to be made.
func isRejection(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && operation.Op == "remote error"
}
