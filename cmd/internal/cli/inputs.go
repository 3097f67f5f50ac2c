package cli

import (
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// paramVariable starts the name of an environment variable that gives a param.
const paramVariable = "STACKC_PARAM_"

// inputFlags are what a template is compiled with.
type inputFlags struct {
	params, paramFiles, environments []string
}

func (f *inputFlags) define(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.params, "parameter", "P", nil, "give a param a value, as `NAME=VALUE`; or set "+paramVariable+"NAME")
	flags.StringArrayVar(&f.paramFiles, "parameter-file", nil, "give a param the content of a file, as `NAME=PATH`")
	f.defineEnvironments(flags)
}

func (f *inputFlags) defineEnvironments(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.environments, "environment", "e", nil, "read a Heat environment `FILE`; later ones win")
}

// inputs are inputFlags with their files read.
type inputs struct {
	settings *environment.Environment
	given    map[string]compiler.Given
	// diags are the problems in the environment files.
	diags diag.List
}

func (f *inputFlags) read() (inputs, error) {
	in := inputs{given: map[string]compiler.Given{}}
	for _, pair := range f.params {
		name, text, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return in, usagef("-P takes NAME=VALUE, with no space around the =")
		}
		in.given[name] = compiler.Given{Value: value.String(text)}
	}
	for _, pair := range f.paramFiles {
		name, path, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return in, usagef("--parameter-file takes NAME=PATH")
		}
		if _, repeated := in.given[name]; repeated {
			return in, usagef("param %s is given twice; keep one", name)
		}
		text, err := readText(path)
		if err != nil {
			return in, fmt.Errorf("cannot read %s for param %s: %w", path, name, err)
		}
		in.given[name] = compiler.Given{Value: value.String(text)}
	}
	in.settings, in.diags = environment.Load(source.ReadFile, f.environments)
	return in, nil
}

func readText(path string) (string, error) {
	data, err := source.ReadFile(path)
	if err != nil {
		return "", err
	}
	file, err := source.Decode(path, data)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

// paramsFor returns the values for a template's params that come from flags or,
// failing that, from environment variables.
func (a *app) paramsFor(program *compiler.Program, in inputs) map[string]compiler.Given {
	given := map[string]compiler.Given{}
	for _, name := range program.Top().Params.Names {
		for _, variable := range []string{strings.ToUpper(strings.ReplaceAll(name, "-", "_")), name} {
			if text, set := a.Getenv(paramVariable + variable); set {
				given[name] = compiler.Given{Value: value.String(text)}
			}
		}
	}
	maps.Copy(given, in.given)
	return given
}
