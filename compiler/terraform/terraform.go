// Package terraform lowers Terraform files that use the docker provider to the
// tree that KDSL is printed from.
//
// Terraform converts between strings, numbers and bools wherever it needs to, and
// KDSL does not. So each expression is lowered together with its Terraform type,
// and each conversion is written out. What would not keep its meaning is an error.
package terraform

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
)

const leaveHint = "turn it into a comment to port the rest; the port keeps comments"

// Env is what lowering needs beyond the files themselves.
type Env struct {
	Types *schema.Registry
	// Include is given each path that the files read from. It returns the path by
	// which the port is to read it, and whether the file is UTF-8.
	Include func(path string, at source.Range) (to string, isText bool)
}

// Lower turns the files of one Terraform module into one tree, whose ranges lie in
// those files. The tree is nil if there is an error.
func Lower(env Env, files []*source.File) (*ast.File, diag.List) {
	m := &module{
		Env: env, variables: map[string]*variable{}, locals: map[string]*local{}, resources: map[string]*resource{},
		engines: map[string]*local{}, declared: map[string]source.Range{}, taken: map[string]bool{},
	}
	var scopes []scope
	for _, file := range files {
		if d := parse(file, &m.problems); d != nil {
			scopes = append(scopes, scope{module: m, document: d})
		}
	}
	if len(scopes) < len(files) {
		return nil, m.problems
	}
	for _, s := range scopes {
		s.declare()
	}
	m.chooseNames()
	tree := &ast.File{}
	for _, s := range scopes {
		s.lowerFile(tree)
	}
	m.finishVariables(tree)
	if m.keepSecrets(); m.problems.HasErrors() {
		return nil, m.problems
	}
	return tree, m.problems
}

// module is what the files declare between them.
type module struct {
	Env
	problems diag.List

	variables map[string]*variable
	locals    map[string]*local
	// resources go by their address, such as data.docker_registry_image.web.
	resources map[string]*resource
	// engines holds the host of each docker provider, by its alias. It is nil for one without.
	engines  map[string]*local
	declared map[string]source.Range

	// undeclared are the variables that are only used, in the order of first use.
	undeclared []*variable
	// unnamed are the declarations that share KDSL's one namespace, and taken its names.
	unnamed []*name
	taken   map[string]bool
	// truths is the name of the table that turns text into a bool, once one is needed.
	truths string
	// repeated counts the nodes that the port spells more than once.
	repeated int
	// waiting counts the locals whose lowering waits for another's.
	waiting int
	// searches counts the times that a near name has been looked for.
	searches int
}

// scope is a place in a file, with the names that exist only there.
type scope struct {
	*module
	*document
	bound *binding
}

// binding is a loop's variable, or a name such as count.index.
type binding struct {
	name  string
	term  term
	outer *binding
}

func (s scope) bind(name string, t term) scope {
	s.bound = &binding{name, t, s.bound}
	return s
}

func (s scope) find(name string) (term, bool) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.term, true
		}
	}
	return term{}, false
}

// name is what a declaration is called in the port.
type name struct {
	text string
	// suffix tells it apart if the name is taken; the lowest rank keeps the name.
	suffix string
	rank   int
}

func (m *module) newName(text, suffix string, rank int) *name {
	n := &name{text, suffix, rank}
	m.unnamed = append(m.unnamed, n)
	return n
}

func (m *module) chooseNames() {
	slices.SortStableFunc(m.unnamed, func(a, b *name) int { return a.rank - b.rank })
	var clashing []*name
	for _, n := range m.unnamed {
		if m.isFree(n.text) {
			m.taken[n.text] = true
		} else {
			clashing = append(clashing, n)
		}
	}
	for _, n := range clashing {
		n.text = freeName(n.text+n.suffix, m.isFree)
		m.taken[n.text] = true
	}
}

func (m *module) isFree(name string) bool {
	return !m.taken[name] && !format.IsReserved(name) && !syntax.IsKeyword(name)
}

func freeName(wanted string, isFree func(string) bool) string {
	name := wanted
	for n := 2; !isFree(name); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return name
}

// refuse reports what the port cannot carry over.
func (m *module) refuse(at source.Range, format string, args ...any) *diag.Diagnostic {
	return m.problems.Errorf(diag.NotPorted, at, format, args...).WithHint("write it in another way, or put a variable in its place")
}

// refuseItem reports an attribute or a block that the port cannot carry over.
func (m *module) refuseItem(at source.Range, format string, args ...any) {
	m.refuse(at, format, args...).WithHint(leaveHint)
}

// passOver reports an item that changes nothing in what is created.
func (s scope) passOver(c *cursor, item entry, why string) {
	s.problems.Warnf(diag.NoEffect, s.span(item.nameAt), "%s is left out", item.name).WithHint("%s", why)
	c.leaveOut(item.at, item.name+"; "+why)
}

// entry is an attribute, with a value, or a block.
type entry struct {
	name       string
	at, nameAt hcl.Range
	value      hclsyntax.Expression
	block      *hclsyntax.Block
}

// entries returns the items of a body in the order in which they are written.
func entries(body *hclsyntax.Body) []entry {
	var all []entry
	for _, a := range body.Attributes {
		all = append(all, entry{name: a.Name, at: a.SrcRange, nameAt: a.NameRange, value: a.Expr})
	}
	for _, b := range body.Blocks {
		all = append(all, entry{name: b.Type, at: b.Range(), nameAt: b.TypeRange, block: b})
	}
	slices.SortFunc(all, func(a, b entry) int { return a.at.Start.Byte - b.at.Start.Byte })
	return all
}

func braces(b *hclsyntax.Block) hcl.Range {
	return hcl.RangeBetween(b.OpenBraceRange, b.CloseBraceRange)
}

// expression returns an entry's value. A block of attributes stands for a map, as in Terraform 0.11.
func (s scope) expression(e entry) hclsyntax.Expression {
	if e.block == nil {
		return e.value
	}
	object := &hclsyntax.ObjectConsExpr{SrcRange: braces(e.block)}
	if len(e.block.Labels) > 0 {
		s.refuse(s.span(e.block.DefRange()), "%s takes no name before its {", e.name).WithHint("remove the name")
	}
	for _, inner := range entries(e.block.Body) {
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: word(inner.name, inner.nameAt), ValueExpr: s.expression(inner)})
	}
	return object
}

// labelCount returns how many names a block takes, if it can be ported.
func labelCount(blockType string) (count int, ok bool) {
	switch blockType {
	case "resource", "data":
		return 2, true
	case "variable", "output", "provider":
		return 1, true
	case "locals", "terraform":
		return 0, true
	}
	return 0, false
}

// isNew records a declaration, and reports one that is made twice.
func (m *module) isNew(what string, at source.Range) bool {
	if first, ok := m.declared[what]; ok {
		m.problems.Errorf(diag.Duplicate, at, "%s is declared twice", what).
			WithHint("rename or remove one of the two").WithRelated(first, "it is first declared here")
		return false
	}
	m.declared[what] = at
	return true
}

// declare records the file's names, and removes the blocks that it has reported.
func (s scope) declare() {
	for _, a := range s.body.Attributes {
		s.problems.Errorf(diag.BadDeclaration, s.span(a.NameRange), "%s stands outside any block", a.Name).
			WithHint("move it into a block; the values in a .tfvars file go under parameters in an environment file")
	}
	s.body.Attributes = nil
	s.body.Blocks = slices.DeleteFunc(s.body.Blocks, func(b *hclsyntax.Block) bool { return !s.declareBlock(b) })
}

func (s scope) declareBlock(b *hclsyntax.Block) bool {
	at := s.span(b.DefRange())
	switch count, ok := labelCount(b.Type); {
	case !ok:
		s.refuseItem(at, "a %s block cannot be ported", b.Type)
		return false
	case len(b.Labels) != count || slices.Contains(b.Labels, ""):
		s.problems.Errorf(diag.BadDeclaration, at, "%s takes %s", b.Type, [...]string{"no name", "one name", "a type and a name"}[count]).
			WithHint("write %s %s{", b.Type, [...]string{"", `"NAME" `, `"TYPE" "NAME" `}[count])
		return false
	}
	switch b.Type {
	case "resource", "data":
		return s.declareResource(b)
	case "provider":
		return s.declareProvider(b)
	case "variable":
		return s.declareVariable(b)
	case "output":
		return s.isNew("output "+b.Labels[0], at)
	case "locals":
		for _, e := range entries(b.Body) {
			if s.isNew("local."+e.name, s.span(e.nameAt)) {
				s.locals[e.name] = &local{scope: s, name: s.newName(e.name, "_value", localRank), value: s.expression(e)}
			}
		}
	}
	return true
}

func (s scope) lowerFile(tree *ast.File) {
	c := &cursor{document: s.document, end: len(s.file.Text), pending: append(tree.Closing, "")}
	for _, b := range s.body.Blocks {
		switch b.Type {
		case "resource", "data":
			tree.Decls = append(tree.Decls, s.resource(b, c))
		case "variable":
			tree.Decls = append(tree.Decls, s.variables[b.Labels[0]].lower(c))
		case "output":
			tree.Decls = append(tree.Decls, s.output(b, c))
		case "provider":
			tree.Decls = append(tree.Decls, s.provider(b, c)...)
		case "locals":
			c.open(b)
			for _, e := range entries(b.Body) {
				tree.Decls = append(tree.Decls, s.locals[e.name].let(c, e.at))
			}
		case "terraform":
			s.settings(b, c)
		}
	}
	tree.Closing = c.finish().Closing
}

// settings reports a terraform block, which is about Terraform and not about the containers.
func (s scope) settings(b *hclsyntax.Block, c *cursor) {
	c.open(b)
	for _, e := range entries(b.Body) {
		switch e.name {
		case "required_version", "required_providers":
			s.passOver(c, e, "stackc has the Docker types built in")
		case "backend", "cloud":
			s.passOver(c, e, "stackc keeps a state of its own, where --state says")
		default:
			s.refuseItem(s.span(e.nameAt), "%s cannot be ported", e.name)
		}
	}
}

// apart returns what surrounds a block, which has an empty line above it in the port.
func apart(c *cursor, b *hclsyntax.Block) ast.Trivia {
	trivia := c.around(b.Range())
	trivia.BlankBefore = true
	return trivia
}
