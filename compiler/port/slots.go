package port

import (
	"cmp"
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/source"
)

// slot is a place in the tree that can hold comments.
type slot struct {
	at     source.Range
	trivia *ast.Trivia
	// within is the bracket around it, or nil for a declaration.
	within *ast.Inside
	// decl is the declaration that it is or is in.
	decl ast.Decl
	// isLine is set if it has a line of its own in any layout.
	isLine    bool
	isSetting bool
	// isItem is set in a list.
	isItem bool
}

func findSlots(file *ast.File) []slot {
	var f slotFinder
	for _, f.decl = range file.Decls {
		switch decl := f.decl.(type) {
		case *ast.Attribute:
			f.add(slot{at: decl.At, trivia: &decl.Trivia, isLine: true})
		case *ast.Let:
			f.add(slot{at: decl.At, trivia: &decl.Trivia, isLine: true})
			f.expr(decl.Value)
		case *ast.Param:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		case *ast.Resource:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		case *ast.Output:
			f.block(decl.At, &decl.Trivia, &decl.Body)
		}
	}
	slices.SortStableFunc(f.slots, func(a, b slot) int { return cmp.Compare(a.at.Start, b.at.Start) })
	return f.slots
}

type slotFinder struct {
	slots []slot
	decl  ast.Decl
}

// add leaves out what an alias has brought in, whose comments stay at the anchor.
func (f *slotFinder) add(s slot) {
	if whole := f.decl.Range(); s.at.Start >= whole.Start && s.at.Start <= whole.End {
		s.decl = f.decl
		f.slots = append(f.slots, s)
	}
}

func (f *slotFinder) block(at source.Range, trivia *ast.Trivia, body *ast.Body) {
	f.add(slot{at: at, trivia: trivia, isLine: true})
	for _, item := range body.Items {
		switch item := item.(type) {
		case *ast.Attribute:
			f.add(slot{at: item.At, trivia: &item.Trivia, within: &body.Inside, isLine: true, isSetting: item.IsSetting})
			f.expr(item.Value)
		case *ast.Constraint:
			f.add(slot{at: item.At, trivia: &item.Trivia, within: &body.Inside, isLine: true})
			f.expr(item.Rule)
		}
	}
}

func (f *slotFinder) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.String:
		return
	case *ast.List:
		for i := range e.Items {
			f.add(slot{at: e.Items[i].Value.Range(), trivia: &e.Items[i].Trivia, within: &e.Inside, isItem: true})
		}
	case *ast.Map:
		for i, entry := range e.Entries {
			at := entry.Key.Range()
			at.End = max(at.End, entry.Value.Range().End)
			f.add(slot{at: at, trivia: &e.Entries[i].Trivia, within: &e.Inside})
		}
	case *ast.Call:
		for i, arg := range e.Args {
			if s, ok := arg.Value.(*ast.String); ok && isBlock(s) {
				f.add(slot{at: s.At, trivia: &e.Args[i].Trivia, within: &e.Inside})
			}
		}
	}
	ast.EachChild(e, f.expr)
}
