package check

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// maxWord is how far around a name the source is read for what was meant.
const maxWord = 100

// textBefore returns the source that leads up to at.
func textBefore(at source.Range) string { return at.File.Text[max(0, at.Start-maxWord):at.Start] }

// hyphenated widens a name to the word that it is part of, such as key-name,
// which the parser has taken for a subtraction.
func hyphenated(at source.Range) source.Range {
	inWord := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	before, after := textBefore(at), at.File.Text[at.End:min(len(at.File.Text), int(at.End)+maxWord)]
	if strings.HasSuffix(before, "-") {
		at.Start -= int32(len(before) - len(strings.TrimRightFunc(before, inWord)))
	}
	at.End += int32(len(after) - len(strings.TrimLeftFunc(after, inWord)))
	return at
}

func (c *checker) isUnknownName(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && c.findLocal(name) < 0 && !c.isDeclared(name.Name)
}

func (c *checker) isDeclared(name string) bool {
	return c.Lets.Get(name) != nil || c.Resources.Get(name) != nil
}

func (c *checker) unknownParam(name string, at source.Range) {
	word := hyphenated(at)
	whole := name + at.File.Text[at.End:word.End]
	if c.Params.Get(whole) != nil {
		c.missingBackticks(diag.UnknownParam, word, whole, "param.")
		return
	}
	c.reported = word
	c.diags.Errorf(diag.UnknownParam, at, "no param is named %q", name).WithHint("%s", c.suggest(whole, "params", c.Params.Names))
}

func (c *checker) missingBackticks(code diag.Code, word source.Range, name, prefix string) {
	c.reported = word
	c.diags.Errorf(code, word, "the - in %s reads as a minus", name).WithHint("put the name in backticks: %s`%s`", prefix, name)
}

func (c *checker) unknownName(e *ast.Ident) {
	if c.reported.Start <= e.At.Start && e.At.End <= c.reported.End {
		return
	}
	word := hyphenated(e.At)
	switch whole := word.Text(); {
	case e.Quoted || whole == e.Name:
	case c.isDeclared(whole):
		c.missingBackticks(diag.UnknownName, word, whole, "")
		return
	case c.Params.Get(whole) != nil:
		c.missingBackticks(diag.UnknownName, word, whole, "param.")
		return
	case word.Start == e.At.Start:
		c.reported = word
	}
	c.diags.Errorf(diag.UnknownName, e.At, "nothing is named %q", e.Name).WithHint("%s", c.unknownNameHint(e))
}

func (c *checker) unknownNameHint(e *ast.Ident) string {
	const shellHint = `if it is meant for the shell, write \${ or use single quotes, which take text as it is`
	name, before := e.Name, textBefore(e.At)
	interpolated := strings.HasSuffix(before, "${")
	switch {
	case strings.HasSuffix(before, "get_param(") && c.Params.Get(name) != nil:
		return "write param." + name + " in place of the call"
	case c.Params.Get(name) != nil:
		return "write param." + name
	case c.inGroupCondition && (name == "index" || name == "key" || name == "value"):
		return "@condition is for the whole group; to leave a member out, use @each with a filter, or @removed"
	case name == "index":
		return "index exists only in the properties of a group that has @count"
	case name == "key" || name == "value":
		return name + " exists only in the properties of a group that has @each"
	case interpolated && name == strings.ToUpper(name):
		return shellHint
	}
	if hint := terraformHint(e); hint != "" {
		return hint
	}
	switch near := c.nearestName(name); {
	case near != "":
		return "did you mean " + near + "?"
	case strings.HasSuffix(strings.TrimRight(before, " \t"), "//"):
		return "// divides; a comment starts with #"
	case interpolated:
		return "declare it or, " + shellHint
	}
	return "declare it, or put it in quotes if it is meant as text"
}

// terraformHint knows the names that start a path in Terraform.
func terraformHint(e *ast.Ident) string {
	if !strings.HasPrefix(e.At.File.Text[e.At.End:], ".") {
		return ""
	}
	return map[string]string{
		"var":   "a param is read as param.NAME",
		"local": "a let is read by its name alone",
		"count": "in a group that has @count, write index",
		"each":  "in a group that has @each, write key or value",
	}[e.Name]
}

func (c *checker) nearestName(name string) string {
	if c.suggestions++; c.suggestions > diag.MaxSuggestions {
		return ""
	}
	visible := []string{"param", "stack", "true", "false", "null"}
	for _, l := range c.locals {
		visible = append(visible, l.name)
	}
	return diag.Nearest(name, slices.Concat(c.Lets.Names, c.Resources.Names, visible))
}

func (c *checker) unknownFunctionHint(name string) string {
	if ours := c.callee(counterpart(name)); ours != nil {
		return "call " + ours.Signature()
	}
	return c.suggest(name, "functions", sortedKeys(c.functions), sortedKeys(builtins()))
}

// counterpart returns the function that does the job of one from Terraform or Jinja, or "".
func counterpart(name string) string {
	return map[string]string{
		"join": "list_join", "split": "str_split", "replace": "str_replace", "startswith": "starts_with",
		"concat": "list_concat", "distinct": "list_concat_unique", "unique": "list_concat_unique",
		"merge": "map_merge", "combine": "map_merge", "lookup": "get", "element": "select", "count": "length",
		"file": "get_file", "jsonencode": "to_json", "tojson": "to_json", "jsondecode": "from_json", "yamlencode": "to_yaml",
		"tostring": "to_string", "string": "to_string", "tonumber": "to_number", "float": "to_number",
		"base64encode": "base64", "b64encode": "base64", "base64gzip": "gzip_base64",
		"md5": "digest", "sha1": "digest", "sha256": "digest", "sha512": "digest", "hash": "digest",
		"sensitive": "secret", "nonsensitive": "public", "cidrsubnet": "cidr_subnet", "cidrhost": "cidr_host",
	}[name]
}
