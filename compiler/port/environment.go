package port

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// addEnvironment copies an environment file to the top of the output folder,
// with its registry pointing at the ports of the templates that it names.
func (p *porter) addEnvironment(from string) {
	to, isNew := p.layout.place(from, filepath.Base(from))
	p.result.Environments = append(p.result.Environments, to)
	file, err := p.source(from)
	if !isNew || err != nil { // compiling the original has read it
		return
	}
	own, _ := environment.Load(p.env.ReadFile, []string{from})
	var edits []edit
	for _, named := range own.Templates() {
		if named.Base.IsValid() && !environment.IsURL(named.Path) {
			edits = append(edits, edit{named.Base, "."})
		}
		if p.canPort(named) {
			edits = append(edits, edit{named.At, strings.ReplaceAll(relative(to, p.addTemplate(named.Path)), "%", "%25")})
		}
	}
	p.result.Files = append(p.result.Files, File{Path: to, Data: applyEdits(file, edits)})
}

// canPort reports whether a registry's template is sound. One that is not, and
// that the stack does not use, need not stop the port.
func (p *porter) canPort(named environment.Template) bool {
	if environment.IsURL(named.Path) {
		p.problems.Warnf(diag.NotPorted, named.At, "%s is not fetched", named.Path).WithHint("save a copy, and name that")
		return false
	}
	for _, problem := range p.parse(&template{from: named.Path}) {
		if problem.Severity == diag.Error {
			p.problems.Warnf(diag.NotPorted, named.At, "this template is not ported: %s", problem.Message).WithRelated(problem.Range, "here")
			return false
		}
	}
	return true
}

// edit puts a path in the place of a YAML scalar.
type edit struct {
	at   source.Range
	path string
}

func applyEdits(file *source.File, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.at.Start, b.at.Start) })
	var out []byte
	done := int32(0)
	for _, e := range slices.CompactFunc(edits, func(a, b edit) bool { return a.at.Start == b.at.Start }) {
		spelt := e.path
		if strings.HasPrefix(e.at.Text(), `"`) || strings.ContainsFunc(spelt, needsQuotes) {
			spelt = string(value.String(e.path).JSON())
		}
		out = append(append(out, file.Text[done:e.at.Start]...), spelt...)
		done = e.at.End
	}
	return append(out, file.Text[done:]...)
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
}
