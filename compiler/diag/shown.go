package diag

import (
	"path/filepath"
	"slices"

	"github.com/stackc/stackc/compiler/source"
)

// Shown returns l as a person is to see it: in source order, without the
// warnings that comments silence, with one finding for one cause, and private
// wherever it would quote a line that is known to hold a secret.
func (l List) Shown() List {
	sorted, ignores := l.Sorted(), ignoreIndex{}
	secret := sorted.secretLines()
	var shown List
	for i := 0; i < len(sorted); i++ {
		d := *sorted[i]
		if i+1 < len(sorted) && sorted[i+1].explains(&d) {
			i++
			d = *sorted[i]
			d.Severity = Error
		}
		d.Private = d.Private || secret[lineOf(d.Range)] ||
			slices.ContainsFunc(d.Related, func(r Related) bool { return secret[lineOf(r.Range)] })
		d.Related = slices.Clip(d.Related)
		switch comment, named := ignores.find(&d); {
		case !named:
		case d.Severity == Error:
			d.WithRelated(comment, "a comment cannot silence an error")
		case d.BarsDeploy && d.Code != NotDeployable:
			d.WithRelated(comment, "a comment cannot silence this, since plan and deploy refuse it")
		default:
			continue
		}
		shown = append(shown, &d)
	}
	return shown
}

// explains reports whether d is a function taken for data, and effect the
// complaint that this data is a map.
func (d *Diagnostic) explains(effect *Diagnostic) bool {
	const opening = int32(len(`{ "`))
	return d.Code == UnknownFunction && d.Severity == Warning && effect.Severity == Error &&
		(effect.Code == WrongType || effect.Code == BadArgument) &&
		d.File() == effect.File() && d.Range.Start-effect.Range.Start <= opening
}

// fileLine goes by path, since one file may have been loaded several times.
type fileLine struct {
	path string
	line int
}

func lineOf(at source.Range) fileLine {
	if !at.IsValid() {
		return fileLine{}
	}
	return fileLine{filepath.Clean(at.File.Path), at.File.Line(int(at.Start))}
}

func (l List) secretLines() map[fileLine]bool {
	lines := map[fileLine]bool{}
	for _, d := range l {
		if d.Private && d.Range.IsValid() {
			lines[lineOf(d.Range)] = true
		}
	}
	return lines
}
