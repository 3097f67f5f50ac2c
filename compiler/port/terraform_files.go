package port

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// Any ports a Heat template, a Terraform file or a folder of Terraform files.
func Any(env compiler.Env, path string, environments []string, params map[string]compiler.Given) (Result, diag.List) {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if !isFolder && !source.IsTerraform(path) {
		return Port(env, path, environments, params)
	}
	find := terraformFile
	if isFolder {
		find = terraformFolder
	}
	paths, name, diags := find(path)
	if diags.HasErrors() {
		return Result{}, diags
	}
	result, more := Terraform(env, paths, name, environments, params)
	return result, append(diags, more...)
}

// terraformNeighbours returns the files of a folder that Terraform reads unasked,
// and warns of those that hold values.
func terraformNeighbours(dir string) (paths []string, diags diag.List) {
	entries, _ := os.ReadDir(dir) // the callers report a folder without files
	for _, entry := range entries {
		path, name := filepath.Join(dir, entry.Name()), strings.TrimSuffix(entry.Name(), ".json")
		switch {
		case entry.IsDir() || strings.HasPrefix(name, "."):
		case source.IsTerraform(path):
			paths = append(paths, path)
		case name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars"):
			diags.Warnf(diag.UnreadTerraform, source.Range{}, "Terraform takes values from %s, and the port does not", path).
				WithHint("put them under parameters in an environment file, and pass that with -e").Path = path
		}
	}
	return paths, diags
}

func refuseJSON(path string, diags *diag.List) {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		diags.Errorf(diag.NotPorted, source.Range{}, "%s is in Terraform's JSON form, which cannot be ported", path).
			WithHint("write it as a .tf file").Path = path
	}
}

func terraformFile(path string) (paths []string, name string, diags diag.List) {
	dir, base := filepath.Dir(path), filepath.Base(path)
	others, diags := terraformNeighbours(dir)
	for i, other := range others {
		others[i] = filepath.Base(other)
	}
	if at := slices.Index(others, base); at >= 0 && len(others) > 1 {
		diags.Warnf(diag.UnreadTerraform, source.Range{}, "Terraform reads %s together with %s, and only %[1]s is ported",
			base, strings.Join(slices.Delete(others, at, at+1), ", ")).
			WithHint("to port them as one, name the folder: stackc port %s", dir).Path = path
	}
	refuseJSON(path, &diags)
	return []string{path}, strings.TrimSuffix(base, filepath.Ext(base)), diags
}

func terraformFolder(dir string) (paths []string, name string, diags diag.List) {
	paths, diags = terraformNeighbours(dir)
	if len(paths) == 0 {
		diags.Errorf(diag.UnreadableFile, source.Range{}, "%s is a folder with no .tf file to read", dir).
			WithHint("for Heat, name the top template; what it needs is ported with it").Path = dir
	}
	for _, path := range paths {
		if refuseJSON(path, &diags); strings.HasSuffix("_"+filepath.Base(path), "_override.tf") {
			diags.Errorf(diag.NotPorted, source.Range{}, "%s overrides other files, which cannot be ported", path).
				WithHint("make its changes in those files, and remove it").Path = path
		}
	}
	// A reader wants the inputs first, and the outputs last.
	place := map[string]int{"variables.tf": -1, "outputs.tf": 1}
	slices.SortStableFunc(paths, func(a, b string) int { return place[filepath.Base(a)] - place[filepath.Base(b)] })
	return paths, "main", diags
}
