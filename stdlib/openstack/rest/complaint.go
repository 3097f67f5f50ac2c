package rest

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
)

// complaint is what the body of an error says.
type complaint struct {
	kind, message string
	// retryAt is Rackspace's time to come back.
	retryAt string
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<head.*?</head>|<[^<>]*>`)
})

// readComplaint knows the forms of all the services. Each wraps the message in
// one key, which is the kind of error for Nova and Cinder; Neutron and Heat have
// a type inside. Glance and proxies send text or HTML.
func readComplaint(body []byte) complaint {
	document, err := value.ParseJSON(body)
	if err != nil {
		text := string(body)
		if strings.HasPrefix(strings.TrimSpace(text), "<") {
			text = html.UnescapeString(markup().ReplaceAllString(text, " "))
		}
		return complaint{message: text}
	}
	for key, inner := range document.All() {
		if message := inner.Get("message").Text(); message != "" {
			return complaint{
				kind:    cmp.Or(inner.Get("type").Text(), key),
				message: message + " " + inner.Get("details").Text() + inner.Get("detail").Text(),
				retryAt: cmp.Or(inner.Get("retryAt").Text(), inner.Get("retryAfter").Text()),
			}
		}
	}
	message := cmp.Or(document.Get("message").Text(), document.Get("NeutronError").Text(), document.Get("error").Text())
	return complaint{message: strings.ReplaceAll(message, "<br />", " ")}
}

// Tidy makes one short line, free of anything that would steer a terminal. The
// middle is what goes, since Nova quotes a value before it gives its reason.
func Tidy(text string) string {
	const kept = 300
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > 2*kept {
		text = string(runes[:kept]) + " ... " + string(runes[len(runes)-kept:])
	}
	return strings.TrimSuffix(text, ".")
}
