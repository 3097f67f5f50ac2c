package funcs

import (
	"fmt"
	"strings"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func systemdUnit(call function.Call) (value.Value, error) {
	sections := call.Args[0]
	if sections.IsUnknown() {
		return undecided(stringKind, sections), nil
	}
	out := builder{at: call.At, hidden: sections.IsSecret()}
	gap := ""
	for name, section := range sections.All() {
		if err := checkUnitName(sections, name); err != nil {
			return value.Null, err
		}
		if !mayBe(section, mapKind, nullKind) {
			return value.Null, function.Errorf(0, "the section %s must be a map, not %s", keyOf(sections, name), section.Kind()).
				WithHint(`put settings in a section, as in {Service = {ExecStart = "/bin/true"}}`)
		}
		out.write(gap + "[" + name + "]\n")
		if err := out.addUnitSection(section); err != nil {
			return value.Null, err
		}
		gap = "\n"
	}
	return out.result()
}

func checkUnitName(owner value.Value, name string) error {
	if name == "" || !consistsOf(name, letters+digits+"-_.") {
		return function.Errorf(0, "%s cannot name a section or a setting of a unit", keyOf(owner, name)).
			WithHint("use only letters, digits, hyphens, underscores and dots")
	}
	return nil
}

// addUnitSection adds a line for each setting, or for each item of its list.
func (b *builder) addUnitSection(section value.Value) error {
	defer b.hideIf(section.IsSecret())()
	if section.IsUnknown() {
		b.addScalar(undecided(stringKind))
	}
	for name, setting := range section.All() {
		if err := checkUnitName(section, name); err != nil {
			return err
		}
		items := []value.Value{setting}
		if setting.Kind() == listKind && !setting.IsUnknown() {
			items = setting.Items()
		}
		restore := b.hideIf(setting.Kind() == listKind && setting.IsSecret())
		for _, item := range items {
			switch kind := item.Kind(); {
			case kind == nullKind:
			case item.IsUnknown() && kind == listKind, isOpaque(item) && kind == anyKind:
				// There is no telling how many lines it makes.
				b.addScalar(undecided(stringKind))
			case kind == listKind || kind == mapKind:
				return function.Errorf(0, "a value of %s cannot be %s", keyOf(section, name), kind).
					WithHint("give a string, a number or a bool, or a list of those to repeat the setting")
			default:
				b.write(name + "=")
				b.addUnitValue(item)
				b.write("\n")
			}
		}
		restore()
	}
	return nil
}

// addUnitValue keeps a value on its own line, and free of specifiers.
func (b *builder) addUnitValue(v value.Value) {
	if v.Kind() != stringKind {
		b.addJSON(v)
		return
	}
	whole := flat(v)
	known := strings.TrimRight(whole, " \t\r\n")
	e := edit(b, v)
	for i := 0; i < len(known); {
		width, escape := unitEscape(known[i:])
		if escape != "" {
			e.replace(i, i+width, b.own(escape))
		}
		i += width
	}
	e.replace(len(known), len(whole))
	e.finish()
}

// unitEscape returns the width of what rest starts with, and what to write in
// its place, if anything.
func unitEscape(rest string) (width int, escape string) {
	isControl := func(c byte) bool { return c < ' ' && c != '\t' }
	switch c := rest[0]; {
	case c == '%' && len(rest) > 1:
		// A final % is no specifier, and CPUQuota=20%% would be refused.
		return 1, "%%"
	case c == '\n':
		return 1, `\n`
	case isControl(c):
		return 1, fmt.Sprintf(`\x%02x`, c)
	case strings.HasPrefix(rest, `\\`):
		return 2, ""
	case strings.HasPrefix(rest, "\\\n"):
		// The author has continued a line, which systemd reads as a space.
		return 2, " "
	case c == '\\' && (len(rest) == 1 || isControl(rest[1])):
		return 1, `\\`
	}
	return 1, ""
}
