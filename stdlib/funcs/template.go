package funcs

import (
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

func templateJSON(call function.Call) (value.Value, error) {
	text := call.Args[0]
	if text.HasUnknown() {
		return value.Unknown(stringKind, "").SecretIf(text.HasSecret()), nil
	}
	file, err := source.Decode("", []byte(text.Text()))
	var document *yamldoc.Document
	if err == nil && heat.Classify(file.Text) == heat.Template {
		document, _ = yamldoc.ParseTemplate(file) // what does not parse is just text
	}
	if document == nil {
		return text, nil
	}
	out := builder{at: call.At}
	out.addStyledJSON(document.Root.Value().SecretIf(text.HasSecret()), pythonStyle(value.Value.Keys))
	return out.result()
}
