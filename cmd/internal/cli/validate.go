package cli

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
)

var validateCommand = command{
	name:     "validate",
	operands: "[PATH...]",
	summary:  "Check templates and folders of them, without a cloud.",
	example:  "stackc validate stack.kdsl heat/",
	define: func(flags *pflag.FlagSet) action {
		var input inputFlags
		input.define(flags)
		formats := strings.Join(slices.Sorted(maps.Keys(show.FindingFormats)), ", ")
		format := flags.String("format", "text", "write findings in `FORMAT`: "+formats)
		strict := flags.Bool("strict", false, "fail on warnings too")
		return func(a *app, paths []string) error {
			write, ok := show.FindingFormats[*format]
			if !ok {
				return usagef("there is no format %q; the formats are: %s", *format, formats)
			}
			in, err := input.read()
			if err != nil {
				return err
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

var templateExtensions = []string{compiler.Extension, ".yaml", ".yml", ".json", ".template", ".hot"}

// validation is the outcome for any number of files.
type validation struct {
	diags   diag.List
	checked int
	// skipped are the files that were named but are not templates.
	skipped []string
}

func (a *app) validateAll(paths []string, in inputs) validation {
	files, diags := findFiles(paths, append(templateExtensions, ".env")...)
	found, checked := make([]diag.List, len(files)), make([]bool, len(files))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		workers.Go(func() error {
			found[i], checked[i] = a.validateFile(file, in, slices.Contains(paths, file))
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	result := validation{diags: slices.Concat(append(found, in.diags, diags)...).Sorted()}
	for i, file := range files {
		if checked[i] {
			result.checked++
		} else if slices.Contains(paths, file) {
			result.skipped = append(result.skipped, file)
		}
	}
	return result
}

// validateFile checks a file, and reports whether it is stackc's business. One
// that cannot be read is, if it was named.
func (a *app) validateFile(path string, in inputs, named bool) (diag.List, bool) {
	class := heat.Template
	if !strings.EqualFold(filepath.Ext(path), compiler.Extension) {
		data, err := source.ReadFile(path)
		if file, encodingErr := source.Decode(path, data); err == nil && encodingErr == nil {
			class = heat.Classify(file.Text)
		} else if err == nil || !named {
			class = heat.Classify(string(data))
		}
	}
	switch class {
	case heat.Template:
		_, diags := a.compile(path, in, compiler.Options{Mode: compiler.Validate})
		return diags, true
	case heat.Environment:
		_, diags := environment.Load(source.ReadFile, []string{path})
		return diags, true
	}
	return nil, false
}

// findFiles returns the paths that are files, and the files with one of the
// extensions in those that are folders. It does not enter hidden folders.
func findFiles(paths []string, extensions ...string) (files []string, diags diag.List) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				diags.Errorf(diag.UnreadableFile, source.Range{}, "cannot list %s: %v", root, err).WithHint("name only what you can read")
			case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
	}
	slices.Sort(files)
	return slices.Compact(files), diags
}

func (a *app) summarize(result validation) {
	for _, file := range result.skipped {
		a.err.Printf("Skipped %s: it has no heat_template_version, and its name does not end in %s.\n", file, compiler.Extension)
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
