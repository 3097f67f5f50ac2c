package heat

import (
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"strings"

	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/funcs"
)

// Composers returns the way to write out each type of config.
func Composers() map[string]eval.Composer {
	return map[string]eval.Composer{
		"OS::Heat::SoftwareConfig":   configOr(value.String("")),
		"OS::Heat::StructuredConfig": configOr(value.Map()),
		"OS::Heat::CloudConfig":      cloudConfig,
		"OS::Heat::MultipartMime":    multipartMime,
	}
}

func configOr(empty value.Value) eval.Composer {
	return func(inputs value.Value) (value.Value, error) {
		if config := inputs.Get("config"); !config.IsNull() {
			return config, nil
		}
		return empty, nil
	}
}

func call(name string, arg value.Value) (value.Value, error) {
	return funcs.All()[name].Apply(function.Call{Args: []value.Value{arg}})
}

func cloudConfig(inputs value.Value) (value.Value, error) {
	config := inputs.Get("cloud_config")
	if config.IsNull() {
		config = value.Map()
	}
	// As in Heat's dump, so that moving a key changes no server.
	return call("cloud_config", config.SortedKeys())
}

func multipartMime(inputs value.Value) (value.Value, error) {
	given := inputs.Get("parts")
	if given.IsUnknown() {
		return call("multipart", given)
	}
	var parts []value.Value
	for _, part := range given.Items() {
		config, kind := part.Get("config"), part.Get("type")
		switch {
		case part.IsUnknown() || kind.HasUnknown() || kind.Text() == "multipart" && config.HasUnknown():
			parts = append(parts, value.Unknown(value.MapKind, "").SecretIf(part.HasSecret()))
		case kind.Text() == "multipart":
			inner, err := split(config)
			if err != nil {
				return value.Null, errors.New("a part of the type multipart is not a well-formed MIME document")
			}
			parts = append(parts, inner...)
		default:
			parts = append(parts, newPart(config, MediaType(part), part.Get("filename")))
		}
	}
	if len(parts) == 0 {
		return value.String(""), nil
	}
	return call("multipart", value.List(parts...))
}

func newPart(content, mediaType, filename value.Value) value.Value {
	return value.Map(
		value.Entry{Key: "content", Value: content}, value.Entry{Key: "type", Value: mediaType}, value.Entry{Key: "filename", Value: filename},
	)
}

// MediaType returns the type of a part of a MultipartMime. It follows Heat, which
// takes a missing subtype from the file's name.
func MediaType(part value.Value) value.Value {
	subtype, filename := part.Get("subtype"), part.Get("filename")
	stem := strings.TrimSuffix(filename.Text(), path.Ext(filename.Text()))
	switch {
	case subtype.Text() != "":
		return value.Spans(append([]value.Span{{Text: "text/"}}, subtype.Spans()...)...)
	case mime.FormatMediaType("text/"+stem, nil) != "":
		return value.String("text/" + stem).SecretIf(filename.HasSecret())
	}
	return value.String("text/plain")
}

// split returns the parts of a known MIME document. As in Heat, other text has none.
func split(document value.Value) ([]value.Value, error) {
	message, _ := mail.ReadMessage(strings.NewReader(document.Text())) // nil for other text
	if message == nil {
		return nil, nil
	}
	kind, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type")) // empty for other text
	if !strings.HasPrefix(kind, "multipart/") {
		return nil, nil
	}
	var parts []value.Value
	for reader := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := reader.NextPart()
		if err == io.EOF { //nolint:errorlint // a document that is cut short gives an error that wraps it
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		var body io.Reader = part
		if strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
			body = base64.NewDecoder(base64.StdEncoding, part)
		}
		content, err := io.ReadAll(body)
		if err != nil {
			return nil, err
		}
		partType := value.String("text/plain")
		if kind, _, _ := mime.ParseMediaType(part.Header.Get("Content-Type")); kind != "" {
			partType = excerpt(document, kind)
		}
		parts = append(parts, newPart(excerpt(document, string(content)), partType, excerpt(document, part.FileName())))
	}
}

// excerpt returns text, which was read from a document, with the document's
// secrets marked. Where it is not clear which they are, all of it is secret.
func excerpt(document value.Value, text string) value.Value {
	if !document.HasSecret() || text == "" {
		return value.String(text)
	}
	whole := document.Text()
	start := strings.Index(whole, text)
	if start < 0 || strings.LastIndex(whole, text) != start {
		return value.String(text).Secret()
	}
	var spans []value.Span
	for _, span := range document.Spans() {
		from, to := max(start, 0), min(start+len(text), len(span.Text))
		if start -= len(span.Text); from < to {
			spans = append(spans, value.Span{Text: span.Text[from:to], Secret: span.Secret})
		}
	}
	return value.Spans(spans...)
}
