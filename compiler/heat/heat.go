// Package heat lowers a Heat template to the tree that KDSL parses to.
package heat

import (
	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// Lower reads a Heat template.
func Lower(file *source.File) (*ast.File, diag.List) {
	_, problems := yamldoc.Parse(file)
	return &ast.File{Source: file, Incomplete: true}, problems
}
