package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
)

// This file knows the habits that authors bring from Heat, Terraform and Python.

const (
	blockHint       = "write ''', a new line, the text, and ''' on a line of its own"
	conditionalHint = "write condition ? a : b"
)

// foreignHint returns advice on a token that means something in another language.
func foreignHint(t *lexer.Token) string {
	switch t.Value {
	case "=>", ":=":
		return "write = between a name and its value"
	case "&", "and":
		return "write && for and"
	case "|", "or":
		return "write || for or"
	case "**", "^":
		return "there is no operator for powers"
	case "if", "then", "else":
		return conditionalHint
	case "for":
		return "a loop starts with for: [for x in xs: value]"
	case "in":
		return "write contains(item, list)"
	case "$":
		return `outside a string, write a name without $ or ${...}, as in param.name`
	case "@":
		return "a setting's name follows the @ directly, as in @count"
	case `\`:
		return continuationHint
	case "~":
		return "write null"
	case "::":
		return "a type is written without spaces, as in OS::Nova::Server, or else in backticks"
	}
	return ""
}

// keywordHint returns advice on a word that starts no declaration.
func keywordHint(word string) string {
	switch word {
	case "variable", "parameter", "parameters", "params":
		return "declare each param as: " + declarationForm("param")
	case "locals", "local", "var", "const", "condition", "conditions":
		return "name a value with: " + declarationForm("let")
	case "module":
		return `use a module as a type: resource name: "./module.kdsl" { ... }`
	case "data":
		return "read what already exists with: " + declarationForm("lookup")
	case "provider", "terraform":
		return "delete it; the cloud is chosen with --os-cloud or OS_* variables"
	case "heat_template_version":
		return "delete it; KDSL has no version line"
	}
	keywords := []string{"param", "let", "resource", "group", "lookup", "output", "description"}
	if near := diag.Nearest(word, keywords); near != "" {
		return "did you mean: " + declarationForm(near)
	}
	return "start it with param, let, resource, group, lookup or output"
}

func declarationForm(keyword string) string {
	switch keyword {
	case "description":
		return `description = "text"`
	case "let":
		return "let name = value"
	case "param":
		return "param name: string { ... }"
	case "output":
		return "output name { value = ... }"
	}
	return fmt.Sprintf("%s name: OS::Nova::Server { ... }", keyword)
}

// foreignConstant returns the KDSL for a constant of Python or YAML, or "".
func foreignConstant(word string) string {
	switch word {
	case "True", "TRUE":
		return "true"
	case "False", "FALSE":
		return "false"
	case "None", "Null", "NULL":
		return "null"
	}
	return ""
}

// bind notes a declared name, in case it is one such as None.
func (p *parser) bind(name ast.Name) {
	if foreignConstant(name.Text) == "" {
		return
	}
	if p.bound == nil {
		p.bound = map[string]bool{}
	}
	p.bound[name.Text] = true
}

func (p *parser) reportForeignConstants() {
	for _, ident := range p.foreignConstants {
		if !p.bound[ident.Name] {
			p.report(ident.At, "%s is not a value", ident.Name).WithHint("write %s", foreignConstant(ident.Name))
			p.tree.Incomplete = true // The name is not to be reported again.
		}
	}
}

// verdict returns the errors of the file, or one in place of them all if it is
// not KDSL at all.
func (p *parser) verdict() diag.List {
	if len(p.diags) == 0 {
		return nil
	}
	diags := p.diags.Sorted()
	if p.isHeat() {
		p.tree.Decls, p.tree.Incomplete = nil, true
		return diag.List{diag.Errorf(diag.Syntax, diags[0].Range, "this file is a Heat template, but its name says KDSL").
			WithHint("rename it to end in .yaml, or translate it with stackc port")}
	}
	if len(p.diags) > MaxErrors {
		p.tree.Incomplete = true
		kept := min(MaxErrors, len(diags)-1)
		return append(diags[:kept], diag.Errorf(diag.Limit, diags[kept].Range, "there are too many syntax errors to list").
			WithHint("fix those above, then check the file again"))
	}
	return diags
}

func (p *parser) isHeat() bool {
	if slices.ContainsFunc(p.tree.Decls, isSound) {
		return false
	}
	for line := range strings.Lines(p.text) {
		key, _, found := strings.Cut(line, ":")
		if found && (key == "resources" || key == "parameters" || strings.Trim(key, "{\"' \t") == "heat_template_version") {
			return true
		}
	}
	return false
}

// isSound reports whether d is more than a line of prose that starts with a keyword.
func isSound(d ast.Decl) bool {
	switch d := d.(type) {
	case *ast.Param:
		return d.Type.Text != ""
	case *ast.Resource:
		return d.Type.Text != ""
	}
	return false
}
