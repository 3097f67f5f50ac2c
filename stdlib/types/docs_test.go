package types_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib/types"
)

const regenerate = "UPDATE_DOCS=1 go test ./stdlib/types"

const introduction = `# Resource types

<!-- Generated from stdlib/types/schemas by: ` + regenerate + ` -->

stackc knows the properties and attributes of every type that Heat 19 has, so ` + "`validate` and `port`" + ` cover them all.
It deploys the types under [Types that deploy](#types-that-deploy). A type under
[Types that only validate](#types-that-only-validate) is a warning in ` + "`validate`" + `, and an error in ` + "`plan` and `deploy`" + `.
` + "`OS::Heat::ResourceGroup` is the language's `group`" + `.

## Types that deploy

"On change" is what a new value does to an object that exists. A property marked "not sent" is checked, but a value
other than its default stops a deploy before any change. Every type has the attribute ` + "`id`" + `.
`

func TestReferenceIsCurrent(t *testing.T) {
	path, want := filepath.Join(shared.Checkout(t), "docs", "types.md"), reference()
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/types.md is out of date; run %s", regenerate)
	}
}

func reference() string {
	var page, rest strings.Builder
	page.WriteString(introduction)
	for _, name := range types.Registry().Names() {
		typ := types.Registry().Type(name)
		if typ.Role == schema.CheckedOnly {
			row(&rest, "`"+name+"`", typ.Summary)
			continue
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s\n", name, typ.Summary)
		if len(typ.Properties) > 0 {
			page.WriteString("\n| Property | Type | On change | Meaning |\n| --- | --- | --- | --- |\n")
			propertyRows(&page, "", typ.Properties)
		}
		if len(typ.Attributes) > 0 {
			page.WriteString("\n| Attribute | Type | Meaning |\n| --- | --- | --- |\n")
		}
		for _, name := range slices.Sorted(maps.Keys(typ.Attributes)) {
			a := typ.Attributes[name]
			row(&page, "`"+name+"`", typeCell(a.Type, map[string]bool{"secret": a.Secret}), a.Summary)
		}
	}
	return page.String() + "\n## Types that only validate\n\n| Type | Meaning |\n| --- | --- |\n" + rest.String()
}

func row(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	page.WriteString("|\n")
}

func propertyRows(page *strings.Builder, prefix string, properties schema.Properties) {
	for _, name := range properties.Names() {
		p, change := properties[name], ""
		if prefix == "" && !p.Unsent {
			change = changeCell(p)
		}
		marks := map[string]bool{"required": p.Required, "secret": p.Secret, "not sent": p.Unsent}
		row(page, "`"+prefix+name+"`", typeCell(p.Type, marks), change, p.Describe("`"))
		switch {
		case p.Unsent:
		case p.Items != nil:
			propertyRows(page, prefix+name+"[].", p.Items.Fields)
		default:
			propertyRows(page, prefix+name+".", p.Fields)
		}
	}
}

func typeCell(dataType schema.DataType, marks map[string]bool) string {
	cell := string(dataType)
	if dataType == schema.Any {
		cell = "any"
	}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		if marks[mark] {
			cell += ", " + mark
		}
	}
	return cell
}

func changeCell(p *schema.Property) string {
	switch {
	case p.Policy != nil:
		return "by `" + p.Policy.Property + "`"
	case p.Change == schema.Replace:
		return "replace"
	}
	return string(p.Change)
}
