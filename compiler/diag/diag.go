// Package diag is the one form in which every stage reports a problem in the
// user's input: where it is, what is wrong and what to do.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/source"
)

// Severity says whether a diagnostic stops the work.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
)

func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// Diagnostic is one problem. Message and Hint start in lower case, end without
// a full stop and never hold a secret.
type Diagnostic struct {
	Severity Severity
	Code     Code
	// Range is the tightest source at fault. It is zero for input with no file.
	Range source.Range
	// Path names the file of a problem that has no Range, as when it cannot be read.
	Path string
	// Message says what is wrong.
	Message string
	// Hint says what to do.
	Hint    string
	Related []Related
	// Private is set if a secret is written at Range, which must then not be quoted.
	Private bool
	// BarsDeploy marks a warning that plan and deploy take for an error.
	BarsDeploy bool
}

// Related is another place that bears on a diagnostic, such as the other end
// of a conflict.
type Related struct {
	Range   source.Range
	Message string
}

// Errorf returns an error diagnostic.
func Errorf(code Code, at source.Range, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Range: at, Message: fmt.Sprintf(format, args...)}
}

// WithHint says what to do, and returns d.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithHeatHint replaces the hint if d is in a Heat template, where advice in
// KDSL's terms would make no sense. It returns d.
func (d *Diagnostic) WithHeatHint(hint string) *Diagnostic {
	if InHeat(d.Range) {
		d.Hint = hint
	}
	return d
}

// InHeat reports whether a place in a template is in Heat's format.
func InHeat(at source.Range) bool { return at.IsValid() && !source.IsKDSL(at.File.Path) }

// Decode is source.Decode, with its error as a diagnostic.
func Decode(path string, data []byte) (*source.File, *Diagnostic) {
	file, err := source.Decode(path, data)
	if bad, ok := errors.AsType[*source.EncodingError](err); ok {
		return nil, Errorf(Encoding, bad.At, "this is not UTF-8 text").WithHint("save the file as UTF-8")
	}
	return file, nil
}

// WithRelated points at another place, and returns d.
func (d *Diagnostic) WithRelated(at source.Range, format string, args ...any) *Diagnostic {
	if at.IsValid() {
		d.Related = append(d.Related, Related{Range: at, Message: fmt.Sprintf(format, args...)})
	}
	return d
}

// Error gives d on one line.
func (d *Diagnostic) Error() string {
	text := d.Message
	if d.Range.IsValid() {
		text = d.Range.String() + ": " + text
	}
	if d.Hint != "" {
		text += "; " + d.Hint
	}
	return text
}

// List collects diagnostics. With an error in it, it is an error itself.
type List []*Diagnostic

// Add appends d and returns it.
func (l *List) Add(d *Diagnostic) *Diagnostic {
	*l = append(*l, d)
	return d
}

// Errorf adds an error and returns it, for a hint to be attached.
func (l *List) Errorf(code Code, at source.Range, format string, args ...any) *Diagnostic {
	return l.Add(Errorf(code, at, format, args...))
}

// Warnf adds a warning and returns it, for a hint to be attached.
func (l *List) Warnf(code Code, at source.Range, format string, args ...any) *Diagnostic {
	d := l.Errorf(code, at, format, args...)
	d.Severity = Warning
	return d
}

// Clone returns a list whose diagnostics can be changed apart from those of l.
func (l List) Clone() List {
	clones := slices.Clone(l)
	for i, d := range l {
		clone := *d
		clone.Related = slices.Clone(d.Related)
		clones[i] = &clone
	}
	return clones
}

// HasErrors reports whether anything in l is worse than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}

// Err returns l as an error if it has errors, or else nil.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return l
}

// Error gives one line for each diagnostic.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Sorted returns l in source order and without repeats.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b *Diagnostic) int {
	return cmp.Or(
		comparePaths(a.File(), b.File()),
		cmp.Compare(a.Range.Start, b.Range.Start),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Message, b.Message),
	)
}

// comparePaths takes ./a and a for one file, as when it is both named and included.
func comparePaths(a, b string) int {
	if a == b || a == "" || b == "" {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(filepath.Clean(a), filepath.Clean(b))
}

// File returns the path of the file that d is about, or "".
func (d *Diagnostic) File() string {
	if !d.Range.IsValid() {
		return d.Path
	}
	return d.Range.File.Path
}
