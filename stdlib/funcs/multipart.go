package funcs

import (
	"encoding/base64"
	"mime"
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

// boundary never changes, so neither does user_data. A part that holds it is
// sent as Base64, which has no hyphen.
const boundary = "stackc-part-boundary"

const base64Width = 76

// partTypes gives the type of a part by how it starts. The first that fits wins.
var partTypes = [...]struct{ start, mediaType string }{
	{"#!", "text/x-shellscript"},
	{"#cloud-config-archive", "text/cloud-config-archive"},
	{"#cloud-config-jsonp", "text/cloud-config-jsonp"},
	{"#cloud-config", "text/cloud-config"},
	{"#cloud-boothook", "text/cloud-boothook"},
	{"#include-once", "text/x-include-once-url"},
	{"#include", "text/x-include-url"},
	{"#part-handler", "text/part-handler"},
	{"## template: jinja", "text/jinja2"},
}

func multipart(call function.Call) (value.Value, error) {
	parts := call.Args[0]
	if parts.IsUnknown() {
		return undecided(stringKind, parts), nil
	}
	present := slices.DeleteFunc(slices.Clone(parts.Items()), value.Value.IsNull)
	if len(present) == 0 {
		return value.Null, function.Errorf(0, "there are no parts").WithHint("give at least one script or cloud-config")
	}
	out := builder{at: call.At, hidden: parts.IsSecret()}
	out.write("Content-Type: multipart/mixed; boundary=\"" + boundary + "\"\nMIME-Version: 1.0\n")
	for _, part := range present {
		out.write("\n--" + boundary + "\n")
		if err := out.addPart(part); err != nil {
			return value.Null, err
		}
	}
	out.write("\n--" + boundary + "--\n")
	return out.result()
}

func (b *builder) addPart(part value.Value) error {
	if part.Kind() == stringKind {
		part = value.Map(value.Entry{Key: "content", Value: part})
	}
	if err := checkPart(part); err != nil {
		return err
	}
	defer b.hideIf(part.IsSecret())()
	content, mediaType, filename := value.Str(part.Get("content")), part.Get("type"), part.Get("filename")
	if part.IsUnknown() || isOpaque(content) || mediaType.HasUnknown() || filename.HasUnknown() {
		b.addScalar(value.Unknown(stringKind, "").SecretIf(part.HasSecret()))
		return nil
	}
	if mediaType.IsNull() {
		mediaType = partType(content)
	}
	b.write("Content-Type: ")
	b.add(mediaType.Spans()...)
	b.write("; charset=utf-8\n")
	if !isEmpty(filename) {
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": filename.Text()})
		b.write("Content-Disposition: ")
		b.addScalar(value.String(disposition).SecretIf(filename.HasSecret()))
		b.write("\n")
	}
	b.addPartBody(content)
	return nil
}

func checkPart(part value.Value) error {
	const form = "give a string, or a map with content and perhaps type and filename"
	if !mayBe(part, mapKind) {
		return function.Errorf(0, "a part cannot be %s", part.Kind()).WithHint(form)
	}
	if err := onlyKeys(0, part, "content", "type", "filename"); err != nil {
		return err
	}
	for name, field := range part.All() {
		if !mayBe(field, stringKind, nullKind) {
			return function.Errorf(0, "the %s of a part must be a string, not %s", name, field.Kind()).
				WithHint("give it text; cloud_config turns a map into text")
		}
	}
	if part.Get("content").IsNull() && !part.IsUnknown() {
		return function.Errorf(0, "a part has no content").WithHint(form)
	}
	mediaType := part.Get("type")
	if name := mediaType.Text(); !mediaType.IsNull() && !mediaType.HasUnknown() && (!strings.Contains(name, "/") || mime.FormatMediaType(name, nil) == "") {
		return function.Errorf(0, "%s is not a MIME type", mediaType).WithHint(`write it as "text/x-shellscript", or leave it out`)
	}
	return nil
}

// partType falls back on text/plain, for which cloud-init looks at the content itself.
func partType(content value.Value) value.Value {
	start, _, hasUnknown := strings.Cut(flat(content), hole)
	start = strings.ToLower(strings.TrimSpace(start))
	secret := len(content.Spans()) > 0 && content.Spans()[0].Secret
	for _, t := range partTypes {
		switch {
		case strings.HasPrefix(start, t.start):
			return value.String(t.mediaType).SecretIf(secret)
		case hasUnknown && strings.HasPrefix(t.start, start):
			return value.Unknown(stringKind, "").SecretIf(secret)
		}
	}
	return value.String("text/plain").SecretIf(secret)
}

// addPartBody ends the headers and adds the content. It is encoded if it could
// end the part early, or if a MIME reader might change it.
func (b *builder) addPartBody(content value.Value) {
	known := strings.ReplaceAll(flat(content), hole, "")
	isFragile := func(r rune) bool { return r > unicode.MaxASCII || r == '\r' || r == 0 }
	if !strings.Contains(known, boundary) && !strings.ContainsFunc(known, isFragile) {
		b.write("\n")
		b.add(content.Spans()...)
		return
	}
	b.write("Content-Transfer-Encoding: base64\n\n")
	defer b.hideIf(content.HasSecret())()
	if content.HasUnknown() {
		b.addScalar(undecided(stringKind))
		return
	}
	for line := range slices.Chunk([]byte(content.Text()), base64.StdEncoding.DecodedLen(base64Width)) {
		b.write(base64.StdEncoding.EncodeToString(line) + "\n")
	}
}
