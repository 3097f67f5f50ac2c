package boot

import (
	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/diag"
)

//go:embed unit_settings.txt
var unitSettingsTable string

// settingKind is the mark that a setting has in the table.
type settingKind string

const (
	repeatable settingKind = "+"
	yesOrNo    settingKind = "?"
)

// unitSettings gives the settings of each section.
var unitSettings = sync.OnceValue(func() map[string]map[string]settingKind {
	table := map[string]map[string]settingKind{}
	for _, block := range strings.Split(unitSettingsTable, "\n[")[1:] {
		sections, settings, _ := strings.Cut(block, "]")
		for section := range strings.FieldsSeq(sections) {
			if table[section] == nil {
				table[section] = map[string]settingKind{}
			}
			for word := range strings.FieldsSeq(settings) {
				name := strings.TrimRight(word, "+?")
				table[section][name] = settingKind(word[len(name):])
			}
		}
	}
	return table
})

// isUnitName also takes the files of systemd-networkd, which coreos.units can hold.
func isUnitName(name string) bool {
	const maxName = 255
	isForeign := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(`:-_.\@`, r) }
	return len(name) <= maxName && !strings.ContainsFunc(name, isForeign) && (sectionsOf(name) != nil || isNetworkFile(name))
}

func isNetworkFile(name string) bool {
	return slices.Contains([]string{".network", ".netdev", ".link"}, path.Ext(name))
}

// sectionsOf returns the sections that a unit may have, or nil if its name gives no type.
func sectionsOf(name string) []string {
	switch kind := strings.TrimPrefix(path.Ext(name), "."); kind {
	case "service", "socket", "mount", "automount", "swap", "path", "timer", "slice", "scope":
		return []string{"Unit", strings.ToUpper(kind[:1]) + kind[1:], "Install"}
	case "target", "device":
		return []string{"Unit", "Install"}
	}
	return nil
}

// setting is an assignment, with its continuation lines joined.
type setting struct {
	section, key, value string
	// name is the key, and all the whole assignment.
	name, all extent
}

// checkUnit checks a unit or a drop-in. isWhole says that no other file adds to it.
// Findings are warnings, since the image may have drop-ins and nothing need start it.
func (t text) checkUnit(name string, isWhole bool) {
	sections := sectionsOf(name)
	if sections == nil {
		return
	}
	before := len(t.doc.found)
	settings, complete := t.readUnit(sections)
	last := map[[2]string]setting{}
	for _, s := range settings {
		known := unitSettings()[s.section]
		kind, ok := known[s.key]
		switch earlier, repeated := last[[2]string{s.section, s.key}]; {
		case known == nil || strings.HasPrefix(s.key, "X-") || hasHole(s.key) || len(t.doc.found) >= maxFindings:
			continue
		case !ok:
			t.reportUnknownSetting(s, sections)
			continue
		case repeated && kind != repeatable && earlier.value != "":
			d := t.warn(diag.UnitRepeat, s.name, "%s is set twice in this unit, and only this one counts", t.quote(s.name, s.key)).WithHint("remove one of them")
			t.relate(d, earlier.name, "this one is ignored")
		}
		last[[2]string{s.section, s.key}] = s
		t.checkSetting(s, kind)
	}
	if path.Ext(name) == ".service" && isWhole && complete && len(settings) > 0 {
		t.checkService(settings, len(t.doc.found) == before)
	}
}

// readUnit returns the settings in the sections that the unit may have, and
// whether no unknown could add to them.
func (t text) readUnit(sections []string) (settings []setting, complete bool) {
	const noSection, skipped = "", "-"
	section, complete := noSection, true
	for offset := 0; offset < len(t.s); {
		line, all := t.unitLine(offset)
		offset = all.end + 1
		key, rest, assigns := strings.Cut(line, "=")
		switch {
		case line == "":
		case strings.HasPrefix(line, hole) || line[0] == '[' && hasHole(line):
			section, complete = skipped, false
		case line[0] == '[':
			if section = strings.TrimSuffix(line[1:], "]"); !strings.HasSuffix(line, "]") {
				t.warn(diag.UnitSyntax, all, "this heading does not end with ], so systemd refuses the unit").WithHint("put it alone on its line, as in [Service]")
				section, complete = skipped, false
			} else if !slices.Contains(sections, section) {
				if !strings.HasPrefix(section, "X-") {
					t.warn(diag.UnitSetting, all, "this kind of unit has no section %s, so all in it is ignored", t.quote(all, section)).
						WithHint("%s", t.suggest(all, section, sections, diag.Choices(sections, "sections")))
				}
				section = skipped
			}
		case section == skipped:
		case section == noSection:
			t.warn(diag.UnitSyntax, all, "this comes before any section, so systemd ignores it").WithHint("put a heading such as [Service] above it")
			section = skipped
		case !assigns:
			t.warn(diag.UnitSyntax, all, "this line has no =, so systemd ignores it").WithHint(`write Key=value, or end the line above with \ to continue it`)
		default:
			key = strings.TrimSpace(key)
			settings = append(settings, setting{section, key, strings.TrimSpace(rest), extent{all.start, min(all.start+len(key), all.end)}, all})
		}
	}
	return settings, complete
}

// unitLine returns the line at offset, joined to those that continue it. A comment is empty.
func (t text) unitLine(offset int) (string, extent) {
	var joined strings.Builder
	all := t.line(offset)
	for at := all; ; at = t.line(at.end + 1) {
		line, continues := strings.TrimSuffix(t.at(at), "\r"), joined.Len() > 0
		if all.end = at.end; !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, ";") {
			if trimmed := strings.TrimRight(line, " \t"); trimmed != line && endsInBackslash(trimmed) {
				t.warn(diag.UnitSyntax, extent{at.start + len(trimmed) - 1, at.end}, `a space follows this \, so the next line does not continue it`).
					WithHint("remove the space")
				line = trimmed
			}
			if continues = endsInBackslash(line); continues {
				line = line[:len(line)-1] + " "
			}
			joined.WriteString(line)
		}
		if !continues || at.end == len(t.s) {
			return strings.TrimSpace(joined.String()), all
		}
	}
}

func endsInBackslash(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func (t text) reportUnknownSetting(s setting, sections []string) {
	hint := t.suggest(s.name, s.key, slices.Sorted(maps.Keys(unitSettings()[s.section])), `remove it, or end the line above with \ if this continues it`)
	for _, section := range sections {
		if _, ok := unitSettings()[section][s.key]; ok && !t.hasSecret(s.name) {
			hint = "move it to [" + section + "]"
		}
	}
	t.warn(diag.UnitSetting, s.name, "this section has no setting %s, so systemd ignores it", t.quote(s.name, s.key)).WithHint("%s", hint)
}
