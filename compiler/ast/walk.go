package ast

// EachChild calls visit with each expression directly inside e, in source order.
func EachChild(e Expr, visit func(Expr)) {
	each := func(children ...Expr) {
		for _, child := range children {
			if child != nil {
				visit(child)
			}
		}
	}
	switch e := e.(type) {
	case *String:
		for _, part := range e.Parts {
			each(part.Expr)
		}
	case *List:
		for _, item := range e.Items {
			visit(item.Value)
		}
	case *Map:
		for _, entry := range e.Entries {
			each(entry.Key, entry.Value)
		}
	case *For:
		each(e.Source, e.Filter, e.ResultKey, e.Value)
	case *Path:
		visit(e.Root)
		for _, step := range e.Steps {
			each(step.Index)
		}
	case *Call:
		for _, arg := range e.Args {
			visit(arg.Value)
		}
	case *Unary:
		visit(e.Operand)
	case *Binary:
		each(e.Left, e.Right)
	case *Conditional:
		each(e.Condition, e.Then, e.Else)
	case *Paren:
		visit(e.Inner)
	}
}

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.Inner
	}
}

// ConstantText returns the text of a string literal without interpolation.
func ConstantText(e Expr) (text string, ok bool) {
	if s, isString := e.(*String); isString {
		return s.Constant()
	}
	return "", false
}
