package port

import (
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/terraform"
)

// Terraform ports the Terraform files at paths, which lie in one folder, to the
// template called name. The environments and the params serve to compile the
// result. With an error, there are no files.
func Terraform(env compiler.Env, paths []string, name string, environments []string, params map[string]compiler.Given) (Result, diag.List) {
	p := &porter{env: env, layout: newLayout(paths[0]), byPort: map[string]*template{}}
	main, _ := p.layout.place(paths[0], name+compiler.Extension)
	p.result.Files = []File{{Path: main}}
	files := p.terraformFiles(paths)
	settings, problems := environment.Load(env.ReadFile, environments)
	if p.problems = append(p.problems, problems...); p.problems.HasErrors() {
		return Result{}, p.problems.Sorted()
	}
	tree, problems := terraform.Lower(terraform.Env{Types: env.Types, Include: p.include}, files)
	if p.problems = append(p.problems, problems...); p.problems.HasErrors() {
		return Result{}, p.problems.Sorted()
	}
	if len(tree.Decls) == 0 {
		p.problems.Errorf(diag.BadTemplate, source.Range{}, "%s declares nothing to port", paths[0]).
			WithHint("name the file that has the resources, or its folder").Path = paths[0]
	}
	p.original.settings = settings
	p.portAll(environments)
	p.result.Files[0].Data = []byte(format.File(tree))
	if p.compilePort(tree, params); p.problems.HasErrors() {
		return Result{}, p.problems.Sorted()
	}
	return p.result, p.problems.Sorted()
}

func (p *porter) terraformFiles(paths []string) []*source.File {
	var files []*source.File
	for _, path := range paths {
		data, err := p.env.ReadFile(path)
		if err != nil {
			p.problems.Errorf(diag.UnreadableFile, source.Range{}, "cannot read %s: %s", path, err).
				WithHint("give the path of a file that you can read").Path = path
		} else if file, problem := diag.Decode(path, data); problem != nil {
			p.problems.Add(problem)
		} else {
			files = append(files, file)
		}
	}
	return files
}

// include copies a file that Terraform reads, and returns the path of the copy.
func (p *porter) include(path string, at source.Range) (to string, isText bool) {
	to = p.addCopy(environment.Locate(filepath.Dir(at.File.Path), path), at)
	data, _ := p.result.ReadFile(to) // addCopy has reported it
	return filepath.ToSlash(to), utf8.Valid(data)
}

// compilePort compiles the files that are to be written, and reports each problem
// at the place in the original from which tree has it.
func (p *porter) compilePort(tree *ast.File, params map[string]compiler.Given) {
	inPort, main := p.env, p.result.Files[0]
	inPort.ReadFile = p.result.ReadFile
	settings, problems := environment.Load(inPort.ReadFile, p.result.Environments)
	if !problems.HasErrors() {
		_, problems = compiler.Compile(inPort, main.Path, settings, compiler.Options{Mode: compiler.Validate, Params: params})
	}
	if len(problems) == 0 {
		return
	}
	printed, _ := syntax.Parse(source.NewFile(main.Path, string(main.Data))) // Compile has reported its problems
	move := func(at *source.Range) (isHidden bool) {
		if at.IsValid() && at.File.Path == main.Path {
			*at, isHidden = origin(tree, printed, at.Start)
		}
		return isHidden
	}
	for _, d := range problems {
		d.Private = move(&d.Range) || d.Private
		for i := range d.Related {
			d.Private = move(&d.Related[i].Range) || d.Private
		}
		d.Related = slices.DeleteFunc(d.Related, func(r diag.Related) bool { return !r.Range.IsValid() })
		p.problems.Add(d)
	}
}

// origin returns the place in the original of an offset in the port, and whether a
// hidden param is declared there. The two trees have the same shape.
func origin(tree, printed *ast.File, offset int32) (at source.Range, isHidden bool) {
	if printed == nil || len(printed.Decls) != len(tree.Decls) {
		return at, false
	}
	holds := func(n ast.Node) bool { return n.Range().Start <= offset && offset < n.Range().End }
	i, _ := slices.BinarySearchFunc(printed.Decls, offset, func(d ast.Decl, offset int32) int { return int(d.Range().End - 1 - offset) })
	if i == len(tree.Decls) {
		return at, false
	}
	at, body := tree.Decls[i].Range(), bodyOf(tree.Decls[i])
	if body == nil {
		return at, false
	}
	isHidden = body.Attribute("hidden") != nil
	items := bodyOf(printed.Decls[i]).Items
	j := slices.IndexFunc(items, func(item ast.Item) bool { return holds(item) })
	if j < 0 || len(items) != len(body.Items) {
		return at, isHidden
	}
	at = body.Items[j].Range()
	if attribute, ok := body.Items[j].(*ast.Attribute); ok {
		rows, _ := attribute.Value.(*ast.List)
		if printedRows, ok := items[j].(*ast.Attribute).Value.(*ast.List); ok && rows != nil && len(rows.Items) == len(printedRows.Items) {
			k := slices.IndexFunc(printedRows.Items, func(row ast.Element) bool { return holds(row.Value) })
			if k >= 0 && rows.Items[k].Value.Range().IsValid() {
				at = rows.Items[k].Value.Range()
			}
		}
	}
	return at, isHidden
}
