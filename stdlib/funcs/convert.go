package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func conversionFunctions() []*function.Function {
	aValue, aText := params(required("value")), params(required("text", stringKind))
	return []*function.Function{
		{
			Name: "secret", Summary: "Marks a value as secret, so that it is never shown.",
			Params: aValue, Result: anyKind, SeesUnknowns: true, SeesSecrets: true, Run: unary(value.Value.Secret),
		},
		{
			Name: "public", Summary: "Lets a secret value be shown.",
			Params: aValue, Result: anyKind, SeesUnknowns: true, SeesSecrets: true, Run: unary(value.Value.Public),
		},
		{
			Name: "to_string", Summary: "Converts a value to a string as Heat does for a string parameter.",
			Params: aValue, Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: written((*builder).addScalar),
		},
		{
			Name: "to_number", Summary: "Converts a string to a number as Heat does for a number parameter.",
			Params: params(required("value", stringKind, numberKind)), Result: numberKind, Run: toNumber,
		},
		{
			Name: "to_json", Summary: "Writes a value as JSON on one line, with sorted keys.",
			Params: aValue, Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: written((*builder).addJSON),
		},
		{
			Name: "to_compact_json", Summary: "Writes a value as JSON without spaces, as Terraform's jsonencode does.",
			Params: aValue, Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: written((*builder).addCompactJSON),
		},
		{
			Name: "to_yaml", Summary: "Writes a value as a YAML document in which every string stays a string.",
			Params: aValue, Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: written((*builder).addYAML),
		},
		{
			Name: "template_json", Summary: "Rewrites a Heat template as JSON, as Heat's get_file does, and keeps any other text.",
			Params: aText, Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: templateJSON,
		},
		{
			Name: "from_json", Summary: "Reads a value from JSON.",
			Params: aText, Result: anyKind,
			Run: func(call function.Call) (value.Value, error) { return parseJSON(0, call.Args[0]) },
		},
		{
			Name: "base64", Summary: "Encodes text as Base64.",
			Params: aText, Result: stringKind, Run: encoded(func(data []byte) []byte { return data }),
		},
		{
			Name: "gzip_base64", Summary: "Compresses text with gzip and encodes that as Base64.",
			Params: aText, Result: stringKind, Run: encoded(compress),
		},
		{
			Name: "digest", Summary: "Hashes text, and gives the result in hexadecimal.",
			Params: params(required("algorithm", stringKind), required("text", stringKind)), Result: stringKind, Run: digest,
		},
	}
}

func unary(change func(value.Value) value.Value) runner {
	return func(call function.Call) (value.Value, error) { return change(call.Args[0]), nil }
}

func written(add func(*builder, value.Value)) runner {
	return func(call function.Call) (value.Value, error) {
		out := builder{at: call.At}
		add(&out, call.Args[0])
		return out.result()
	}
}

func toNumber(call function.Call) (value.Value, error) {
	n, err := value.ParseNumber(value.Str(call.Args[0]).Text())
	if err != nil {
		return value.Null, function.Errorf(0, "%s cannot be converted: %s", call.Args[0], err).WithHint(`give a decimal number, such as "12" or "0.5"`)
	}
	return n, nil
}

func parseJSON(arg int, text value.Value) (value.Value, error) {
	v, err := value.ParseJSON([]byte(text.Text()))
	if err != nil {
		return value.Null, function.Errorf(arg, "the text cannot be read: %s", err).WithHint("give one JSON value, with strings and keys in double quotes")
	}
	return v.SecretIf(text.HasSecret()), nil
}

func encoded(prepare func([]byte) []byte) runner {
	return func(call function.Call) (value.Value, error) {
		data := prepare([]byte(call.Args[0].Text()))
		if base64.StdEncoding.EncodedLen(len(data)) > value.MaxSize {
			return value.Null, tooLarge()
		}
		out := builder{at: call.At}
		out.write(base64.StdEncoding.EncodeToString(data))
		return out.result()
	}
}

// compress writes a header with no name and no time, so that the result repeats.
func compress(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}
