package funcs

import (
	"net/url"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

const maxPort = 65535

// hostSchemes are those that Heat follows with // even where there is no host.
const hostSchemes = "file ftp git git+ssh gopher http https imap mms nfs nntp prospero rsync rtsp rtsps rtspu " +
	"sftp shttp snews svn svn+ssh telnet wais ws wss"

func makeURL(call function.Call) (value.Value, error) {
	parts := call.Args[0]
	if err := checkURLParts(parts); err != nil {
		return value.Null, err
	}
	text := func(name string) value.Value {
		if part, ok := parts.Lookup(name); ok {
			return value.Str(part)
		}
		return value.String("")
	}
	scheme, path, query, fragment := text("scheme"), text("path"), parts.Get("query"), text("fragment")
	user, password, host, port := text("username"), text("password"), withoutBrackets(text("host")), text("port")
	hasHost := !isEmpty(user) || !isEmpty(password) || !isEmpty(host) || !isEmpty(port)
	// The punctuation depends on which parts are empty, and on how the path starts.
	if parts.IsUnknown() || query.IsUnknown() || slices.ContainsFunc(parts.Items(), isOpaque) ||
		strings.HasPrefix(flat(path), hole) || !hasHost && (scheme.HasUnknown() || path.HasUnknown()) {
		return value.Unknown(stringKind, "").SecretIf(parts.HasSecret()), nil
	}

	out := builder{at: call.At, hidden: parts.IsSecret()}
	if out.add(scheme.Spans()...); !isEmpty(scheme) {
		out.write(":")
	}
	if hasHost || slices.Contains(strings.Fields(hostSchemes), scheme.Text()) && !strings.HasPrefix(flat(path), "//") {
		out.write("//")
		out.addURLPart("", user, "")
		if out.addURLPart(":", password, ""); !isEmpty(user) || !isEmpty(password) {
			out.write("@")
		}
		out.addHost(host)
		if !isEmpty(port) {
			out.write(":")
			out.add(port.Spans()...)
		}
		if !isEmpty(path) && !strings.HasPrefix(flat(path), "/") {
			restore := out.hideIf(path.Spans()[0].Secret)
			out.write("/")
			restore()
		}
	}
	out.addURLPart("", path, "/")
	out.addQuery(query)
	out.addURLPart("#", fragment, "/")
	return out.result()
}

func checkURLParts(parts value.Value) error {
	if err := onlyKeys(0, parts, "scheme", "username", "password", "host", "port", "path", "query", "fragment"); err != nil {
		return err
	}
	for name, part := range parts.All() {
		want := stringKind
		switch {
		case name == "query":
			want = mapKind
		case name == "scheme" && strings.Contains(flat(part), ":"):
			return function.Errorf(0, "scheme cannot hold a colon").WithHint(`write only its name, such as "https"`)
		case name == "port":
			if n, ok := toInt(part); !part.HasUnknown() && (!ok || n < 1 || n > maxPort) {
				return function.Errorf(0, "%s is not a port", part).WithHint("give a number from 1 to %d, or leave port out", maxPort)
			}
			continue
		}
		if !mayBe(part, want) {
			return function.Errorf(0, "%s must be %s, not %s", name, want, part.Kind()).WithHint("give it %s, or leave it out", want)
		}
	}
	return nil
}

func withoutBrackets(host value.Value) value.Value {
	known := flat(host)
	if !strings.HasPrefix(known, "[") || !strings.HasSuffix(known, "]") {
		return host
	}
	var out builder
	e := edit(&out, host)
	e.replace(0, 1)
	e.replace(len(known)-1, len(known))
	e.finish()
	if bare, err := out.result(); err == nil {
		return bare
	}
	return host // too large, which the caller finds out too
}

func (b *builder) addHost(host value.Value) {
	defer b.hideIf(host.IsSecret())()
	isIPv6 := strings.Contains(flat(host), ":")
	if isIPv6 {
		b.write("[")
	}
	if b.addURLPart("", host, ":"); isIPv6 {
		b.write("]")
	}
}

// addURLPart adds a part after its mark, unless it is empty. Of the characters
// that mean something in a URL, only safe is left as it is.
func (b *builder) addURLPart(mark string, part value.Value, safe string) {
	if !isEmpty(part) {
		b.write(mark)
	}
	b.addEscaped(part, func(text string) string { return strings.ReplaceAll(escapeURL(text, safe), "+", "%20") })
}

func (b *builder) addQuery(query value.Value) {
	defer b.hideIf(query.IsSecret())()
	escape := func(text string) string { return escapeURL(text, "/") }
	mark := "?"
	for name, v := range query.All() {
		b.write(mark + escape(name) + "=")
		b.addEscaped(value.Str(v), escape)
		mark = "&"
	}
}

// escapeURL escapes for a query, where a space is a plus.
func escapeURL(text, safe string) string {
	return strings.ReplaceAll(url.QueryEscape(text), url.QueryEscape(safe), safe)
}
