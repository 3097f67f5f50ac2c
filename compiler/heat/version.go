package heat

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// version is the date of a template format. The two CloudFormation formats are
// older than HOT, so one comparison tells what a template may use.
type version string

// The versions in which something changed.
const (
	aws      version = "2010-09-09"
	heatCFN  version = "2012-12-12"
	icehouse version = "2013-05-23"
	juno     version = "2014-10-16"
	kilo     version = "2015-04-30"
	liberty  version = "2015-10-15"
	mitaka   version = "2016-04-08"
	newton   version = "2016-10-14"
	ocata    version = "2017-02-24"
	pike     version = "2017-09-01"
	queens   version = "2018-03-02"
	rocky    version = "2018-08-31"
	wallaby  version = "2021-04-16"
)

// The keys that give a template's version.
const (
	hotKey     = "heat_template_version"
	awsKey     = "AWSTemplateFormatVersion"
	heatCFNKey = "HeatTemplateFormatVersion"
)

var (
	versionKeys = []string{hotKey, awsKey, heatCFNKey}
	hotVersions = []version{icehouse, juno, kilo, liberty, mitaka, newton, ocata, pike, queens, rocky, wallaby}
	// releaseNames may stand for the last of hotVersions.
	releaseNames = []string{"newton", "ocata", "pike", "queens", "rocky", "wallaby"}
)

func (l *lowerer) readVersion(root *yamldoc.Node) bool {
	at := slices.IndexFunc(root.Fields, func(f yamldoc.Field) bool { return slices.Contains(versionKeys, f.Key) })
	if slip := slices.IndexFunc(root.Fields, func(f yamldoc.Field) bool { return isMisspeltVersion(f.Key) }); at < 0 && slip >= 0 {
		l.errorf(root.Fields[slip].KeyAt, "a template has no key %q", root.Fields[slip].Key).WithHint("did you mean %q?", hotKey)
		return false
	}
	if at < 0 {
		l.errorf(l.file.Source.LineRange(1), "this is not a Heat template: it has no %s", hotKey).
			WithHint("start it with %q; a KDSL file's name must end in .kdsl", hotKey+": "+string(wallaby))
		return false
	}
	field := root.Fields[at]
	known := map[string][]version{hotKey: hotVersions, awsKey: {aws}, heatCFNKey: {heatCFN}}[field.Key]
	written := value.Str(field.Value.Value()).Text()
	l.version = version(written)
	if i := slices.Index(releaseNames, written); i >= 0 {
		l.version = hotVersions[len(hotVersions)-len(releaseNames)+i]
	}
	if slices.Contains(known, l.version) {
		return true
	}
	dates := make([]string, len(known))
	for i, v := range known {
		dates[i] = string(v)
	}
	l.errorf(field.Value.At, "Heat knows no %s %s", field.Key, field.Value.Value()).WithHint("%s", diag.Choices(dates, "versions"))
	return false
}

func (v version) isCFN() bool { return v < icehouse }

func (v version) hasConditions() bool { return v == aws || v >= newton }

// spell returns a HOT key as this version writes it: depends_on or DependsOn.
func (v version) spell(key string) string {
	if !v.isCFN() {
		return key
	}
	var spelt strings.Builder
	for word := range strings.SplitSeq(key, "_") {
		spelt.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return spelt.String()
}

// meaning is the reverse of spell. A key that is not among allowed means nothing.
func (v version) meaning(key string, allowed []string) string {
	if !slices.Contains(allowed, key) {
		return ""
	}
	var meant strings.Builder
	for i, r := range key {
		if i > 0 && r >= 'A' && r <= 'Z' {
			meant.WriteByte('_')
		}
		meant.WriteRune(r)
	}
	return strings.ToLower(meant.String())
}

// keys spells the keys of a map, and adds conditionKey if the version has conditions.
func (v version) keys(conditionKey string, keys ...string) []string {
	if v.hasConditions() {
		keys = append(keys, conditionKey)
	}
	for i, key := range keys {
		keys[i] = v.spell(key)
	}
	return keys
}

func (v version) sections() []string {
	sections := v.keys("conditions", "description", "parameters", "resources", "outputs")
	switch v {
	case aws:
		return append(sections, "Mappings", awsKey)
	case heatCFN:
		return append(sections, "Mappings", heatCFNKey)
	}
	return append(sections, "parameter_groups", hotKey)
}

func (v version) resourceKeys() []string {
	keys := v.keys("condition", "type", "properties", "metadata", "depends_on", "deletion_policy", "update_policy", "description")
	if v >= newton {
		keys = append(keys, "external_id")
	}
	return keys
}

func (v version) outputKeys() []string { return v.keys("condition", "value", "description") }
