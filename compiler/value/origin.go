package value

import "github.com/stackc/stackc/compiler/source"

// HasSecretOn reports whether a secret in v may be written on the lines of at,
// which must then not be quoted.
func (v Value) HasSecretOn(at source.Range) bool {
	if !v.HasSecret() || !at.IsValid() {
		return false
	}
	file := at.File
	lines := file.LineRange(file.Line(int(at.Start))).To(file.LineRange(file.Line(int(at.End))))
	for item := range v.Walk() {
		for _, span := range item.Spans() {
			from := span.Origin.Range
			if span.Secret && !span.Unknown && from.File == file && from.Start <= lines.End && from.End >= lines.Start {
				return true
			}
		}
	}
	return false
}
