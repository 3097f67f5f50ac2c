package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/value"
)

// A module often makes something unless it is given one, and tests its param
// against "" to tell. That can be decided for an id that is not yet known.

// promise notes that the unknown with this label will be neither "" nor null.
func (e *evaluator) promise(label string) {
	if label != "" {
		e.promised[label] = true
	}
}

// certainlyDiffer reports whether one value is empty and the other, whatever its
// unknowns turn out to be, is not.
func (e *evaluator) certainlyDiffer(a, b value.Value) bool {
	return isEmpty(a) && b.HasUnknown() && e.isFilled(b) || isEmpty(b) && a.HasUnknown() && e.isFilled(a)
}

func isEmpty(v value.Value) bool {
	return v.IsNull() || !v.HasUnknown() && (v.Kind() == value.ListKind && v.Len() == 0 ||
		v.Kind() == value.StringKind && !slices.ContainsFunc(v.Spans(), func(s value.Span) bool { return s.Text != "" }))
}

func (e *evaluator) isFilled(v value.Value) bool {
	switch v.Kind() {
	case value.StringKind:
		return slices.ContainsFunc(v.Spans(), func(s value.Span) bool { return s.Text != "" && (!s.Unknown || e.promised[s.Text]) })
	case value.ListKind:
		// A list of one empty item arrives in a module as an empty list. Text that has
		// become a list keeps its label.
		return v.Len() > 1 || v.Len() == 1 && e.isFilled(v.Items()[0]) || e.promised[v.Label()]
	}
	return false
}
