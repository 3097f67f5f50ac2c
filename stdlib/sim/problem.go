package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// problem is a refusal, before a service has put it in its own shape.
type problem struct {
	status int
	// kind is Neutron's error type or the key of Nova's fault, if the status does not imply it.
	kind    string
	message string
	// retryAt is when Rackspace lifts a rate limit.
	retryAt time.Time
}

// plainText is the kind of a problem that Nova's web framework or a proxy answers.
const plainText = "text"

func refuse(status int, format string, args ...any) *problem {
	return &problem{status: status, message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *problem {
	return refuse(http.StatusBadRequest, format, args...)
}

func forbidden(format string, args ...any) *problem {
	return refuse(http.StatusForbidden, format, args...)
}

func notFound(format string, args ...any) *problem {
	return refuse(http.StatusNotFound, format, args...)
}

func conflict(format string, args ...any) *problem {
	return refuse(http.StatusConflict, format, args...)
}

func errUnauthorized() *problem {
	return refuse(http.StatusUnauthorized, "The request you have made requires authentication.")
}

func (p *problem) as(kind string) *problem {
	p.kind = kind
	return p
}

// explain gives a problem the body that the called service would.
func (c *call) explain(p *problem) reply {
	title := http.StatusText(p.status)
	switch {
	case c.service == Image, c.service == ObjectStore, p.kind == plainText && c.service == Compute, p.status == http.StatusTooManyRequests:
		return reply{p.status, fmt.Sprintf("%d %s\n\n%s\n\n   ", p.status, title, p.message)}
	case !c.rackspace && (c.service == Identity || p.status == http.StatusUnauthorized):
		return reply{p.status, object{"error": object{"code": p.status, "title": title, "message": p.message}}}
	}
	kind := p.kind
	if kind == plainText {
		kind = ""
	}
	if c.service == Network {
		kind = cmp.Or(kind, "HTTP"+strings.ReplaceAll(title, " ", ""))
		return reply{p.status, object{"NeutronError": object{"type": kind, "message": p.message, "detail": ""}}}
	}
	fault := object{"code": p.status, "message": p.message}
	if !p.retryAt.IsZero() {
		fault["retryAt"] = stamp(p.retryAt)
	}
	return reply{p.status, object{cmp.Or(kind, faultName(p.status)): fault}}
}

func faultName(status int) string {
	switch status {
	case http.StatusBadRequest:
		return "badRequest"
	case http.StatusUnauthorized:
		return "unauthorized"
	case http.StatusForbidden:
		return "forbidden"
	case http.StatusNotFound:
		return "itemNotFound"
	case http.StatusConflict:
		return "conflictingRequest"
	case http.StatusRequestEntityTooLarge:
		return "overLimit"
	case http.StatusServiceUnavailable:
		return "serviceUnavailable"
	}
	return "computeFault"
}
