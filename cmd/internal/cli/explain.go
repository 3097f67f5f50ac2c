package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/stdlib"
)

var explainCommand = command{
	name:     "explain",
	operands: "[CODE|TYPE|FUNCTION]",
	summary:  "Describe a finding's code, a type or a function, or list them.",
	example:  "stackc explain OS::Nova::Server",
	define: func(*pflag.FlagSet) action {
		return func(a *app, operands []string) error {
			r := newReference()
			if len(operands) > 0 {
				return a.explain(strings.Trim(operands[0], "[]()"), r)
			}
			a.out.Index("Codes", diag.Codes())
			a.out.Index("Functions", slices.Sorted(maps.Keys(r.functions)))
			a.out.Index("Types", r.types.Names())
			a.out.Printf("Run 'stackc explain NAME' for any of these.\n")
			return nil
		}
	},
}

// reference is what can be explained, beside the codes.
type reference struct {
	types     *schema.Registry
	functions map[string]*function.Function
}

func newReference() reference {
	env := stdlib.Env()
	r := reference{env.Types, check.Builtins()}
	maps.Copy(r.functions, env.Functions)
	return r
}

func (r reference) topics() []string {
	return slices.Concat(diag.Codes(), slices.Sorted(maps.Keys(r.functions)), r.types.Names())
}

func (a *app) explain(name string, r reference) error {
	entry, isCode := diag.Explain(diag.Code(name))
	switch t := r.types.Type(name); {
	case isCode:
		a.out.Code(entry)
	case r.functions[name] != nil:
		a.out.Function(r.functions[name])
	case t != nil:
		a.out.Type(t)
	case name == "OS::Heat::ResourceGroup":
		a.out.Printf("%s is KDSL's group: group NAME: MEMBER_TYPE { @count = N }\nspec/language.md describes it.\n", name)
	default:
		ending := slices.DeleteFunc(r.types.Names(), func(full string) bool {
			return !strings.HasSuffix(strings.ToLower(full), "::"+strings.ToLower(name))
		})
		near := cmp.Or(strings.Join(ending, " or "), diag.Nearest(name, r.topics()))
		if near == "" {
			return fmt.Errorf("%q is not a code, a type or a function; 'stackc explain' lists them", name)
		}
		return fmt.Errorf("%q is not a code, a type or a function; did you mean %s?", name, near)
	}
	return nil
}
