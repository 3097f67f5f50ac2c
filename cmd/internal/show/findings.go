package show

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// FindingFormats are the ways in which validate can write its findings.
var FindingFormats = map[string]func(Console, diag.List){
	"text":   Console.Diagnostics,
	"json":   findingsAsJSON,
	"sarif":  findingsAsSARIF,
	"github": findingsAsAnnotations,
}

// JSON writes v, indented.
func JSON(w io.Writer, v any) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // only a failed write can fail, and it has nowhere to be reported
}

// region is a range in lines and characters, from 1. The end column is the one
// after the last character.
type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

func regionOf(at source.Range) region {
	var r region
	r.StartLine, r.StartColumn = at.Position()
	at.Start = max(at.Start, at.End)
	r.EndLine, r.EndColumn = at.Position()
	return r
}

func findingsAsJSON(c Console, diags diag.List) {
	type note struct {
		File    string `json:"file"`
		Line    int    `json:"line"`
		Column  int    `json:"column"`
		Message string `json:"message"`
	}
	type finding struct {
		File     string    `json:"file"`
		Line     int       `json:"line"`
		Column   int       `json:"column"`
		Severity string    `json:"severity"`
		Code     diag.Code `json:"code"`
		Message  string    `json:"message"`
		Hint     string    `json:"hint,omitempty"`
		Related  []note    `json:"related,omitempty"`
	}
	findings := make([]finding, len(diags))
	for i, d := range diags {
		line, column := d.Range.Position()
		findings[i] = finding{d.File(), line, column, d.Severity.String(), d.Code, d.Message, d.Hint, nil}
		for _, related := range d.Related {
			line, column := related.Range.Position()
			findings[i].Related = append(findings[i].Related, note{related.Range.File.Path, line, column, related.Message})
		}
	}
	JSON(c, findings)
}

// findingsAsAnnotations writes the workflow commands of GitHub Actions, one to a
// line. Escaping keeps text from a file from ending one or starting another.
func findingsAsAnnotations(c Console, diags diag.List) {
	escapes := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	data, property := strings.NewReplacer(escapes...), strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...)
	for _, d := range diags {
		place, text := "", d.Message
		if d.File() != "" {
			place = "file=" + property.Replace(filepath.ToSlash(filepath.Clean(d.File()))) + ","
		}
		if r := regionOf(d.Range); d.Range.IsValid() {
			place += fmt.Sprintf("line=%d,endLine=%d,", r.StartLine, r.EndLine)
			// GitHub takes columns only within one line.
			if r.StartLine == r.EndLine {
				place += fmt.Sprintf("col=%d,endColumn=%d,", r.StartColumn, r.EndColumn)
			}
		}
		for _, related := range d.Related {
			text += fmt.Sprintf("\nnote: %s: %s", related.Range, related.Message)
		}
		if d.Hint != "" {
			text += "\nhelp: " + d.Hint
		}
		c.Printf("::%s %stitle=%s::%s\n", d.Severity, printable(place), d.Code, printable(data.Replace(text)))
	}
}
