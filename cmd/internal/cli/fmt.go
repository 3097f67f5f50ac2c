package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
)

// stdinName stands for standard input in messages.
const stdinName = "<stdin>"

var fmtCommand = command{
	name:     "fmt",
	operands: "[PATH...]",
	summary:  "Give .kdsl files the one layout. The path - is standard input.",
	example:  "stackc fmt --check .",
	define: func(flags *pflag.FlagSet) action {
		check := flags.Bool("check", false, "change nothing: list the files that would change, and fail if there are any")
		return func(a *app, paths []string) error {
			switch {
			case !slices.Contains(paths, "-"):
				return a.formatFiles(paths, *check)
			case len(paths) > 1:
				return usagef("give either - or paths, not both")
			}
			return a.formatStdin(*check)
		}
	},
}

func (a *app) formatStdin(check bool) error {
	data, err := source.ReadAll(a.Stdin)
	if err != nil {
		return a.report(fileProblem(stdinName, "read", err))
	}
	formatted, diags := reformat(stdinName, data)
	switch {
	case diags != nil:
		return a.report(diags)
	case !check:
		_, err = a.out.Write(formatted)
	case !bytes.Equal(formatted, data):
		a.out.Printf("%s\n", stdinName)
		return failed
	}
	return err
}

func (a *app) formatFiles(paths []string, check bool) error {
	files, diags := findFiles(paths, compiler.Extension)
	found, differs := eachFile(files, func(path string) (diag.List, bool) { return formatFile(path, check) })
	for i, path := range files {
		if differs[i] {
			a.out.Printf("%s\n", path)
		} else if !source.IsKDSL(path) && found[i] == nil {
			a.err.Printf("Skipped %s: fmt is for %s files.\n", path, compiler.Extension)
		}
	}
	if err := a.report(slices.Concat(append(found, diags)...)); err != nil || !check || !slices.Contains(differs, true) {
		return err
	}
	a.err.Printf("Run 'stackc fmt' to give these files the one layout.\n")
	return failed
}

// formatFile reports whether a file's layout differs and, unless it is only to
// check, replaces the file that the path leads to.
func formatFile(path string, check bool) (diag.List, bool) {
	data, err := source.ReadFile(path)
	if !source.IsKDSL(path) && !errors.Is(err, fs.ErrNotExist) {
		return nil, false
	}
	if err != nil {
		return fileProblem(path, "read", err), false
	}
	formatted, diags := reformat(path, data)
	if diags != nil || bytes.Equal(formatted, data) {
		return diags, false
	}
	if check {
		return nil, true
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = atomic.WriteFile(target, bytes.NewReader(formatted))
	}
	if err != nil {
		return fileProblem(path, "replace", err), false
	}
	return nil, true
}

// reformat returns data in the one layout. Line ends and the byte order mark are
// the checkout's business: a file that differs in nothing else is left as it is,
// and one with CRLF keeps it.
func reformat(path string, data []byte) ([]byte, diag.List) {
	file, problem := diag.Decode(path, data)
	if problem != nil {
		return nil, diag.List{problem}
	}
	tree, diags := syntax.Parse(file)
	if diags.HasErrors() {
		return nil, diags
	}
	text := format.File(tree)
	if text == file.Text {
		return data, nil
	}
	// The second is CRLF in UTF-16, of either byte order.
	if bytes.Contains(data, []byte("\r\n")) || bytes.Contains(data, []byte("\r\x00\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

func fileProblem(path, verb string, err error) diag.List {
	d := diag.Errorf(diag.UnreadableFile, source.Range{}, "cannot %s %s: %v", verb, path, err).WithHint("check the path and its permissions")
	if d.Path = path; errors.Is(err, source.ErrTooLarge) {
		d.Code, d.Hint = diag.Limit, "split it into modules"
	}
	return diag.List{d}
}
