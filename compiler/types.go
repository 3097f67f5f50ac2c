package compiler

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
)

// maxSlip is how many letters a name can be off a built-in type's and still be
// taken for a slip rather than for a plug-in.
const maxSlip = 2

// chefPlugIn is the one well-known plug-in that has a name in Heat's own namespace.
const chefPlugIn = "OS::Heat::ChefSolo"

// findType returns a built-in type. A name that is not one is a mistake if it
// looks like one, and otherwise a plug-in, which can only be passed over.
func findType(types *schema.Registry, name string, at source.Range) (*schema.Type, *diag.Diagnostic) {
	if t := types.Type(name); t != nil {
		return t, nil
	}
	names := types.Names()
	isHeats := inHeatNamespace(name, names)
	if !isHeats {
		names = slices.DeleteFunc(names, func(known string) bool { return !diag.WithinEdits(name, known, maxSlip) })
	}
	near := diag.Nearest(name, names)
	d := diag.Errorf(diag.UnknownType, at, "there is no type %s", name)
	switch {
	case name == "OS::Heat::ResourceGroup":
		d.WithHint("write group NAME: MEMBER_TYPE { @count = N }")
	case !strings.Contains(name, "::"):
		d.WithHint("give a full name such as OS::Nova::Server, or a module's path in quotes").
			WithHeatHint("give a full name such as OS::Nova::Server, or a template's path that ends in .yaml")
	case near != "":
		d.WithHint("did you mean %s?", near)
	case isHeats:
		d.WithHint("correct the name, or map it in an environment's resource_registry")
	default:
		d = diag.Errorf(diag.NotDeployable, at, "stackc does not know the type %s, so it can neither check nor deploy it", name).
			WithHint("if it stands for a template, map it in an environment's resource_registry")
	}
	return nil, d
}

// inHeatNamespace reports whether name is in a namespace whose types all come
// with Heat, such as OS::Nova.
func inHeatNamespace(name string, known []string) bool {
	namespace := func(name string) string { return name[:max(0, strings.LastIndex(name, "::"))] }
	return name != chefPlugIn && (strings.HasPrefix(name, "OS::") || strings.HasPrefix(name, "AWS::")) &&
		slices.ContainsFunc(known, func(other string) bool { return namespace(other) == namespace(name) })
}
