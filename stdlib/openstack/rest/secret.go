package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
)

// scrub masks the call's secrets in text from the cloud, which quotes the
// values that it refuses.
func (c Call) scrub(text string) string {
	secrets := appendSecrets(appendSecrets(nil, c.Body), c.Quotes)
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(secrets))
	for _, secret := range secrets {
		pairs = append(pairs, secret, value.Mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func appendSecrets(secrets []string, v value.Value) []string {
	switch {
	case !v.HasSecret():
	case v.Kind() == value.StringKind:
		for _, span := range v.Spans() {
			if span.Secret {
				secrets = appendSpellings(secrets, span.Text)
			}
		}
	case v.Kind() == value.NumberKind:
		secrets = append(secrets, string(v.JSON()))
	default:
		for _, item := range v.Items() {
			secrets = appendSecrets(secrets, item)
		}
		if v.IsSecret() {
			for _, key := range v.Keys() {
				secrets = appendSpellings(secrets, key)
			}
		}
	}
	return secrets
}

// appendSpellings adds a secret as it may be quoted: whole, in a URL, or with
// escapes, which leave the pieces between them as they were.
func appendSpellings(secrets []string, secret string) []string {
	if secret == "" {
		return secrets
	}
	pieces := strings.FieldsFunc(secret, func(r rune) bool {
		return r < ' ' || r > unicode.MaxASCII || strings.ContainsRune(`'"\<>&`, r)
	})
	return append(append(secrets, secret, url.QueryEscape(secret), url.PathEscape(secret)), pieces...)
}

// record writes an attempt to the debug log. Headers and replies are left out:
// a reply can hold secrets that this run has never seen.
func (t *transport) record(call Call, request *http.Request, a *attempt) {
	if t.log == nil {
		return
	}
	line := request.Method + " " + origin(request.URL) + call.scrub(request.URL.RequestURI())
	if !call.Body.IsNull() {
		line += " " + string(call.Body.Masked().JSON())
	}
	outcome := "no reply"
	if a.err == nil {
		outcome = strings.TrimSpace(fmt.Sprint(a.response.StatusCode, " ", requestID(a.response.Header)))
	}
	t.log.Printf("%s -> %s in %s", line, outcome, time.Since(a.sent).Round(time.Millisecond))
}
