package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-multierror"
	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/stdlib"
)

var portCommand = command{
	name:     "port",
	operands: "FILE",
	summary:  "Turn a Heat template or Terraform files into KDSL.",
	example:  "stackc port cluster.yaml -e prod.yaml -o out",
	define: func(flags *pflag.FlagSet) action {
		dir := flags.StringP("output", "o", "", "write into the folder `DIR`")
		force := flags.Bool("force", false, "overwrite files that are there")
		var input inputFlags
		input.define(flags)
		return func(a *app, operands []string) error {
			if *dir == "" {
				return usagef("port needs -o DIR, the folder to write into")
			}
			in, err := input.read()
			if err != nil {
				return err
			}
			var read originals
			env := stdlib.Env()
			env.ReadFile = read.readFile
			result, diags := port.Any(env, operands[0], input.environments, in.given)
			if err := a.report(diags); err != nil {
				return err
			}
			if err := read.writePort(result.Files, *dir, *force); err != nil {
				return err
			}
			for _, file := range result.Files {
				a.out.Printf("%s\n", filepath.Join(*dir, file.Path))
			}
			if left := slices.DeleteFunc(diags.Shown(), func(d *diag.Diagnostic) bool { return d.Code != diag.NotPorted }); len(left) > 0 {
				return fmt.Errorf("the port is written, but %s must be finished by hand", show.Count(len(left), "part"))
			}
			return nil
		}
	},
}

// originals are the files that a port was made from.
type originals []fs.FileInfo

func (o *originals) readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !o.include(info) {
		*o = append(*o, info)
	}
	return source.ReadFile(path)
}

func (o originals) include(file fs.FileInfo) bool {
	return slices.ContainsFunc(o, func(original fs.FileInfo) bool { return os.SameFile(original, file) })
}

// writePort writes all the files or, if one is in the way, none.
func (o originals) writePort(files []port.File, dir string, force bool) error {
	var pending []port.File
	var obstacles *multierror.Error
	for _, file := range files {
		file.Path = filepath.Join(dir, file.Path)
		info, err := os.Stat(file.Path)
		switch present, _ := source.ReadFile(file.Path); {
		case err == nil && bytes.Equal(present, file.Data):
		case err == nil && o.include(info):
			obstacles = multierror.Append(obstacles, fmt.Errorf("%s is one of the originals; port into another folder", file.Path))
		case err == nil && !force:
			obstacles = multierror.Append(obstacles, fmt.Errorf("%s exists; pass --force to overwrite it", file.Path))
		default:
			pending = append(pending, file)
		}
	}
	if obstacles != nil {
		return obstacles
	}
	for _, file := range pending {
		if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file.Path, file.Data, o.modeFor(file.Path)); err != nil {
			return err
		}
	}
	return nil
}

// modeFor keeps the copy of a private file private.
func (o originals) modeFor(path string) fs.FileMode {
	const ownerWrite = 0o200
	for _, original := range o {
		if original.Name() == filepath.Base(path) {
			return original.Mode().Perm() | ownerWrite
		}
	}
	return 0o666
}
