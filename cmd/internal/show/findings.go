package show

import (
	"encoding/json"
	"io"

	"github.com/stackc/stackc/compiler/diag"
)

// FindingFormats are the ways in which validate can write its findings.
var FindingFormats = map[string]func(Console, diag.List){
	"text": Console.Diagnostics,
	"json": findingsAsJSON,
}

// JSON writes v, indented.
func JSON(w io.Writer, v any) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // only a failed write can fail, and it has nowhere to be reported
}

func findingsAsJSON(c Console, diags diag.List) {
	type finding struct {
		File     string    `json:"file"`
		Line     int       `json:"line"`
		Column   int       `json:"column"`
		Severity string    `json:"severity"`
		Code     diag.Code `json:"code"`
		Message  string    `json:"message"`
		Hint     string    `json:"hint,omitempty"`
	}
	findings := make([]finding, len(diags))
	for i, d := range diags {
		findings[i] = finding{Severity: d.Severity.String(), Code: d.Code, Message: d.Message, Hint: d.Hint}
		if d.Range.IsValid() {
			findings[i].File = d.Range.File.Path
			findings[i].Line, findings[i].Column = d.Range.Position()
		}
	}
	JSON(c, findings)
}
