// Package constraint checks values against the rules that params and
// properties share, with Heat's meaning for each.
package constraint

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler/value"
)

// Constraint is one rule. Exactly one of its fields is set.
type Constraint struct {
	Range          *Bounds       `json:"range"`
	Length         *Bounds       `json:"length"`
	Modulo         *Modulo       `json:"modulo"`
	AllowedValues  []value.Value `json:"allowed_values"`
	AllowedPattern *Pattern      `json:"allowed_pattern"`
	// Reserved values are refused. Only a schema has this rule.
	Reserved []value.Value `json:"reserved"`
	// Exists is Heat's custom constraint: a format such as "ip_addr", which is
	// checked here, or a kind of thing such as "nova.flavor", which only a cloud
	// can check.
	Exists string `json:"exists"`
}

// Bounds are inclusive. A null bound is open.
type Bounds struct {
	Min value.Value `json:"min"`
	Max value.Value `json:"max"`
}

// Modulo allows Offset plus any multiple of Step.
type Modulo struct {
	Step   int64 `json:"step"`
	Offset int64 `json:"offset"`
}

// Check returns what v must be, such as "from 1 to 12", if it breaks the rule,
// and "" if it keeps it or is not known well enough to tell.
func (c Constraint) Check(v value.Value) (want string) {
	switch {
	case v.IsUnknown():
	case c.Length != nil:
		return c.checkLength(v)
	case v.Kind() == value.ListKind:
		for _, item := range v.Items() {
			if want := c.Check(item); want != "" {
				return "made of items that are each " + want
			}
		}
	case v.HasUnknown():
	case c.Range != nil && !c.Range.contain(v):
		return c.Range.String()
	case c.Modulo != nil && !c.Modulo.allows(v):
		return c.Modulo.String()
	case c.AllowedValues != nil && !slices.ContainsFunc(c.AllowedValues, func(a value.Value) bool { return value.Equal(a, v) }):
		return "one of " + describeAll(c.AllowedValues)
	case slices.ContainsFunc(c.Reserved, func(r value.Value) bool { return value.Equal(r, v) }):
		return "something that the cloud has not reserved"
	case c.AllowedPattern != nil:
		return c.AllowedPattern.check(v.Text())
	case c.Exists != "":
		return checkFormat(c.Exists, value.Str(v).Text())
	}
	return ""
}

func (c Constraint) checkLength(v value.Value) string {
	length, unit := v.Len(), " items long"
	if v.Kind() == value.StringKind {
		if v.HasUnknown() {
			return ""
		}
		length, unit = utf8.RuneCountInString(v.Text()), " characters long"
	}
	if c.Length.contain(value.Int(int64(length))) {
		return ""
	}
	return c.Length.String() + unit
}

func (b *Bounds) contain(n value.Value) bool {
	return (b.Min.IsNull() || value.Compare(n, b.Min) >= 0) && (b.Max.IsNull() || value.Compare(n, b.Max) <= 0)
}

func (b *Bounds) String() string {
	switch {
	case b.Min.IsNull():
		return fmt.Sprintf("at most %s", b.Max)
	case b.Max.IsNull():
		return fmt.Sprintf("at least %s", b.Min)
	}
	return fmt.Sprintf("from %s to %s", b.Min, b.Max)
}

func (m *Modulo) allows(n value.Value) bool {
	if n.Float() != math.Trunc(n.Float()) {
		return false
	}
	return (n.Int()%m.Step-m.Offset)%m.Step == 0
}

func (m *Modulo) String() string {
	if m.Offset == 0 {
		return fmt.Sprintf("a multiple of %d", m.Step)
	}
	return fmt.Sprintf("%d more than a multiple of %d", m.Offset, m.Step)
}

func describeAll(values []value.Value) string {
	described := make([]string, len(values))
	for i, v := range values {
		described[i] = value.Describe(v)
	}
	return strings.Join(described, ", ")
}

// Names returns the names in v that only a cloud can check against the rule.
func (c Constraint) Names(v value.Value) []value.Value {
	if c.Exists == "" || IsFormat(c.Exists) {
		return nil
	}
	candidates := []value.Value{v}
	if v.Kind() == value.ListKind {
		candidates = slices.Clone(v.Items())
	}
	return slices.DeleteFunc(candidates, func(name value.Value) bool { return name.HasUnknown() || name.Text() == "" })
}
