package heat

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
)

// Class is what a YAML or JSON file is for.
type Class uint8

// The classes of file.
const (
	Other Class = iota
	Template
	Environment
)

// Classify tells a template from an environment file, and both from any other
// YAML or JSON, by the top-level keys of its text. It does not parse YAML, so it
// is quick, and a template with a syntax error is still a template.
func Classify(text string) Class {
	text = strings.ReplaceAll(text, "\r", "\n")
	keys := yamlKeys(text)
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		keys = jsonKeys(text)
	}
	isSection := func(key string) bool { return slices.Contains(environment.Sections, key) }
	switch {
	case slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(versionKeys, key) }):
		return Template
	case slices.Contains(keys, "resource_registry"), slices.Contains(keys, "parameter_defaults"):
		return Environment
	case len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !isSection(key) }) && !startsWithList(text):
		return Environment
	case slices.ContainsFunc(keys, isMisspeltVersion), lacksOnlyVersion(keys, text):
		return Template
	}
	return Other
}

func isMisspeltVersion(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "h") && diag.Nearest(key, []string{hotKey}) != ""
}

// lacksOnlyVersion reports whether a file has mostly Heat's sections, and Heat's
// types or functions in them.
func lacksOnlyVersion(keys []string, text string) bool {
	foreign := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(wallaby.sections(), key) })
	return slices.Contains(keys, "resources") && 2*len(foreign) <= len(keys) && !slices.Contains(keys, "apiVersion") &&
		slices.ContainsFunc([]string{"OS::", "Rackspace::", "get_param", "get_resource", "get_attr"}, func(word string) bool {
			return strings.Contains(text, word)
		})
}

// startsWithList reports whether the first section is a list, as the parameters
// of a CI pipeline are.
func startsWithList(text string) bool {
	content := 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line != "---" {
			if content++; content == 2 {
				return strings.HasPrefix(line, "- ")
			}
		}
	}
	return false
}

// yamlKeys returns the key of each line that is indented no more than the first.
func yamlKeys(text string) []string {
	var keys []string
	outermost := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t")
		if strings.TrimSpace(content) == "" || content[0] == '#' || content[0] == '%' || strings.HasPrefix(line, "---") {
			continue
		}
		indent := len(line) - len(content)
		if outermost < 0 {
			outermost = indent
		}
		if key, _, ok := strings.Cut(content, ":"); ok && indent <= outermost {
			keys = append(keys, strings.Trim(key, `"' `))
		}
	}
	return keys
}

// jsonKeys returns the keys of an object, as far as it can be read.
func jsonKeys(text string) []string {
	var keys []string
	decoder := json.NewDecoder(strings.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		token, _ := decoder.Token() // a failure fails the Decode too
		key, _ := token.(string)
		keys, err = append(keys, key), decoder.Decode(new(json.RawMessage))
	}
	return keys
}
