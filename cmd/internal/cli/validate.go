package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/review"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/boot"
)

var validateCommand = command{
	name:     "validate",
	operands: "[PATH...]",
	summary:  "Check templates and folders of them, without a cloud.",
	example:  "stackc validate stack.kdsl heat/",
	define: func(flags *pflag.FlagSet) action {
		var input inputFlags
		input.define(flags)
		format := defineFormat(flags, "findings", "text", show.FindingFormats)
		strict := flags.Bool("strict", false, "fail on warnings too")
		return func(a *app, paths []string) error {
			write, err := format()
			if err != nil {
				return err
			}
			in, err := input.read()
			if err != nil {
				return err
			}
			if len(input.environments) == 0 {
				in.settings = nil // the reviewer looks for them nearby
			}
			result := a.validateAll(paths, in)
			write(a.out, result.diags)
			a.summarize(result)
			if result.diags.HasErrors() || *strict && len(result.diags) > 0 {
				return failed
			}
			return nil
		}
	},
}

// validation is the outcome for any number of files.
type validation struct {
	diags   diag.List
	checked int
	// skipped are the files that were named but are not templates.
	skipped []string
}

func (a *app) validateAll(paths []string, in inputs) validation {
	files, diags := findFiles(paths, review.Extensions...)
	reviewer := review.New(stdlib.Env(), files)
	named := make(map[string]bool, len(paths))
	for _, path := range paths {
		named[path] = true
	}
	found, checked := eachFile(files, func(path string) (diag.List, bool) { return a.validateFile(reviewer, path, in, named[path]) })
	result := validation{diags: slices.Concat(append(found, in.diags, diags)...).Shown()}
	for i, file := range files {
		if checked[i] {
			result.checked++
		} else if named[file] {
			result.skipped = append(result.skipped, file)
		}
	}
	return result
}

// validateFile checks a file, and reports whether it is stackc's business. One
// that cannot be read is, if it was named.
func (a *app) validateFile(reviewer *review.Reviewer, path string, in inputs, named bool) (diag.List, bool) {
	data, err := source.ReadFile(path)
	class, text := review.Classify(path, data)
	switch {
	case class != heat.Template && boot.IsCloudConfig(text):
		file := source.NewFile(path, text)
		return append(boot.CheckEncoding(file, data), boot.CheckFile(file)...), true
	case class == heat.Template, named && strings.EqualFold(filepath.Ext(path), ".tf"),
		err != nil && named && !errors.Is(err, source.ErrTooLarge):
		return reviewer.Template(path, in.settings, func(p *compiler.Program) map[string]compiler.Given { return a.paramsFor(p, in) }), true
	case class == heat.Environment:
		return reviewer.Environment(path), true
	}
	return nil, false
}

func (a *app) summarize(result validation) {
	// Beside files that were checked, as in a hook's list, the others need no words.
	if result.checked == 0 && len(result.skipped) == 1 {
		a.err.Printf("Skipped %s: it has no heat_template_version, and its name does not end in %s.\n", result.skipped[0], compiler.Extension)
	}
	counts := map[diag.Severity]int{}
	for _, d := range result.diags {
		counts[d.Severity]++
	}
	found := "no problems"
	if len(result.diags) > 0 {
		found = show.Count(counts[diag.Error], "error") + ", " + show.Count(counts[diag.Warning], "warning")
	}
	a.err.Printf("Checked %s: %s.\n", show.Count(result.checked, "file"), found)
}
