package rest

import (
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/secret"
)

// scrub masks the call's secrets in text from the cloud, which quotes the
// values that it refuses.
func (c Call) scrub(text string) string {
	var secrets secret.Set
	secrets.Add(c.Body, c.Quotes)
	for v := range value.List(c.Body, c.Quotes).Walk() {
		for _, span := range v.Spans() {
			if span.Secret {
				// However a service escapes a secret, the pieces between the escapes stay as they were.
				secrets.Add(value.Strings(strings.FieldsFunc(span.Text, isEscaped)).Secret())
			}
		}
	}
	return secrets.Scrub(text)
}

func isEscaped(r rune) bool {
	return r < ' ' || r > unicode.MaxASCII || strings.ContainsRune(`'"\<>&`, r)
}

// record writes an attempt to the debug log. Headers and replies are left out:
// a reply can hold secrets that this run has never seen.
func (t *transport) record(call Call, request *http.Request, a *attempt) {
	if t.log == nil {
		return
	}
	line := request.Method + " " + origin(request.URL) + call.scrub(request.URL.RequestURI())
	if !call.Body.IsNull() && !call.Unlogged {
		line += " " + string(call.Body.Masked().JSON())
	}
	outcome := "no reply"
	if a.err == nil {
		outcome = strings.TrimSpace(fmt.Sprint(a.response.StatusCode, " ", requestID(a.response.Header)))
	}
	t.log.Printf("%s -> %s in %s", line, outcome, time.Since(a.sent).Round(time.Millisecond))
}
