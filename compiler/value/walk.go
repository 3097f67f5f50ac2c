package value

import "iter"

// Walk gives v and every value inside it, each before its items.
func (v Value) Walk() iter.Seq[Value] {
	return func(yield func(Value) bool) { v.walk(yield) }
}

func (v Value) walk(yield func(Value) bool) bool {
	if !yield(v) {
		return false
	}
	for _, item := range v.Items() {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}
