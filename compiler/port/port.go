// Package port turns a Heat template, with all that it needs, into KDSL.
//
// Package heat lowers each template to a tree with Heat's exact meaning. This
// package tidies that tree into what an author would write, hangs the template's
// comments on it and prints it with the ordinary formatter. Then it compiles
// both versions, and fails if they differ.
package port

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const rewriteHint = "write it as a KDSL expression, or pass the value in as a param"

// File is one file to write.
type File struct {
	// Path is relative to the output folder, and never leads out of it.
	Path string
	Data []byte
}

// Result is a ported template.
type Result struct {
	// Files holds the main template first.
	Files []File
	// Environments names the copies of the environment files, in the order given.
	Environments []string
}

// ReadFile reads the files of r as if they had been written to the current folder.
func (r Result) ReadFile(path string) ([]byte, error) {
	at := slices.IndexFunc(r.Files, func(f File) bool { return f.Path == filepath.Clean(path) })
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	return r.Files[at].Data, nil
}

// Port ports the Heat template at path. The params, which may be nil, serve only
// to compare the two versions. Whatever could not be carried over is a warning
// with the code diag.NotPorted, or diag.NoEffect if it leaves nothing to do. With an
// error, there are no files.
func Port(env compiler.Env, path string, environments []string, params map[string]compiler.Given) (Result, diag.List) {
	if filepath.Ext(path) == compiler.Extension {
		return Result{}, diag.List{diag.Errorf(diag.BadTemplate, source.Range{}, "%s is KDSL already", path)}
	}
	original, problems := compile(env, path, environments, params)
	if problems.HasErrors() {
		return Result{}, problems.Sorted()
	}
	p := &porter{env: env, original: original, layout: newLayout(path), byPort: map[string]*template{}}
	p.secretArguments, p.hasSecrets = findSecrets(original.graph)
	p.late = slices.DeleteFunc(problems, func(d *diag.Diagnostic) bool { return !strings.HasSuffix(d.Message, eval.TooLate) })
	p.addTemplate(path)
	p.portAll(environments)
	if !p.problems.HasErrors() {
		p.verify(path, environments)
	}
	if p.problems.HasErrors() {
		p.result = Result{}
	}
	return p.result, p.problems.Sorted()
}

type porter struct {
	env      compiler.Env
	original compiled
	layout   *layout
	// secretArguments are the names under which any module is given a secret, and
	// hasSecrets is set if anything is.
	secretArguments map[string]bool
	hasSecrets      bool
	// late holds the original's warnings about settings that depend on the cloud.
	late diag.List

	templates []*template
	byPort    map[string]*template
	result    Result
	problems  diag.List
}

// template is a file on its way to KDSL.
type template struct {
	from string
	// slot is its place in Result.Files.
	slot int
	tree *ast.File
	declarations
	// notes are what has not been carried over from it.
	notes diag.List
	// document is nil for a module that is KDSL already.
	document *yamldoc.Document
}

// addTemplate queues a template, and returns the path of its port.
func (p *porter) addTemplate(from string) string {
	to, isNew := p.layout.place(from, strings.TrimSuffix(p.layout.natural(from), filepath.Ext(from))+compiler.Extension)
	if isNew {
		p.byPort[to] = &template{from: from, slot: len(p.result.Files)}
		p.templates = append(p.templates, p.byPort[to])
		p.result.Files = append(p.result.Files, File{Path: to})
	}
	return to
}

// addCopy copies a file byte for byte, and returns the path of the copy.
func (p *porter) addCopy(from string, at source.Range) string {
	to, isNew := p.layout.place(from, p.layout.natural(from))
	if isNew {
		data, err := p.env.ReadFile(from)
		if err != nil {
			p.problems.Errorf(diag.UnreadableFile, at, "cannot read %s: %s", from, err)
		}
		p.result.Files = append(p.result.Files, File{Path: to, Data: data})
	}
	return to
}

func (p *porter) source(path string) (*source.File, error) {
	data, err := p.env.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return source.Decode(path, data)
}

// parse reads a template of either language.
func (p *porter) parse(t *template) diag.List {
	file, err := p.source(t.from)
	if err != nil {
		return diag.List{diag.Errorf(diag.UnreadableFile, source.Range{}, "cannot read %s: %s", t.from, err)}
	}
	var problems diag.List
	if filepath.Ext(t.from) == compiler.Extension {
		t.tree, problems = syntax.Parse(file)
	} else {
		var lowered diag.List
		t.document, problems = yamldoc.ParseTemplate(file)
		t.tree, lowered = heat.Lower(p.original.settings, file, t.document)
		problems = append(problems, lowered...)
	}
	return problems
}

// read parses a template and queues the files that it names.
func (p *porter) read(t *template) {
	problems, before := p.parse(t), len(p.problems)
	if p.problems = append(p.problems, problems...); problems.HasErrors() {
		return
	}
	t.declarations = declarationsOf(t.tree)
	for _, decl := range t.tree.Decls {
		if r, ok := decl.(*ast.Resource); ok && r.IsModule {
			r.Type.Text = p.redirect(t, r.Type.Text, r.Type.At, true)
		}
	}
	rewriteFile(t.tree, func(e ast.Expr) ast.Expr { return p.carryOver(t, e) })
	for _, late := range p.late {
		if absolute(late.Range.File.Path) == absolute(t.from) {
			late.Code, late.BarsDeploy = diag.NotPorted, false
			p.problems.Add(late)
		}
	}
	t.notes = slices.DeleteFunc(slices.Clone(p.problems[before:]), func(d *diag.Diagnostic) bool {
		return d.Code != diag.NotPorted && d.Code != diag.NoEffect
	})
}

// carryOver follows an expression to the file that it names, and reports one
// that KDSL cannot compute.
func (p *porter) carryOver(t *template, e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Map:
		p.reportInnerTemplate(e)
	case *ast.Call:
		switch e.Name.Text {
		case "get_file":
			if target, ok := ast.ConstantText(e.Args[0].Value); ok {
				e.Args[0].Value = text(p.redirect(t, target, e.At, false), e.Args[0].Value.Range())
			}
		case "yaql", "resource_facade":
			p.problems.Warnf(diag.NotPorted, e.Name.At, "this %s is kept as a call that cannot be deployed", e.Name.Text).WithHint(rewriteHint)
		case "unsupported":
			what, _ := ast.ConstantText(e.Args[0].Value)
			p.problems.Warnf(diag.NotPorted, e.At, "KDSL has no form for %s, so the port says unsupported(...) here", what).WithHint(rewriteHint)
		}
	}
	return e
}

// reportInnerTemplate reports a template that is named inside a property, as
// that of an autoscaling group is.
func (p *porter) reportInnerTemplate(m *ast.Map) {
	for _, entry := range m.Entries {
		key, _ := ast.ConstantText(entry.Key)
		if target, _ := ast.ConstantText(entry.Value); key == "type" && heat.NamesTemplate(target) {
			p.problems.Warnf(diag.NotPorted, entry.Value.Range(), "%s is named inside a property, so it does not become a module", target).
				WithHint("port it on its own, and use it in a group")
		}
	}
}

// redirect returns what a template's port says in the place of a reference to a file.
func (p *porter) redirect(t *template, reference string, at source.Range, isModule bool) string {
	from, port := environment.Locate(filepath.Dir(t.from), reference), p.result.Files[t.slot].Path
	if environment.IsURL(from) {
		if target, _ := p.original.settings.Resolve(reference, nil); environment.IsURL(target) {
			p.problems.Warnf(diag.NotPorted, at, "%s is not fetched", reference).
				WithHint("save a copy, and map the URL to it in a resource_registry")
		}
		return reference
	}
	if !isModule {
		return relative(port, p.addCopy(from, at))
	}
	if reference = relative(port, p.addTemplate(from)); !strings.HasPrefix(reference, "../") {
		reference = "./" + reference
	}
	return reference
}

func (p *porter) print() {
	if p.problems.HasErrors() {
		return
	}
	for _, t := range p.templates {
		if t.document != nil {
			p.tidy(t)
			attachComments(t.tree, t.document, t.notes)
			arrange(t.tree)
		}
		p.result.Files[t.slot].Data = []byte(format.File(t.tree))
	}
}

// portAll ports the environments, and every template that is queued or that they lead to.
func (p *porter) portAll(environments []string) {
	for _, file := range environments {
		p.addEnvironment(file)
	}
	// Porting one template may queue more.
	for i := 0; i < len(p.templates); i++ {
		p.read(p.templates[i])
	}
	p.print()
}
