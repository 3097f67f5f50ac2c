package plan

import "slices"

// untangle drops the weakest links that lie on cycles until none is left, and
// returns the operations in order with Index and After set. If firm links form a
// cycle, it returns the operations in that instead.
func untangle(ops []*Operation, dropped func(link)) (sorted, cycle []*Operation) {
	for weakest := tidy; ; weakest++ {
		var component []int
		sorted, component = components(ops)
		tangled := -1
		for _, op := range ops {
			op.links = slices.DeleteFunc(op.links, func(l link) bool {
				if component[op.Index] != component[l.to.Index] {
					return false
				}
				if tangled = component[op.Index]; l.strength == weakest && weakest != firm {
					dropped(l)
					return true
				}
				return false
			})
		}
		if tangled < 0 {
			break
		}
		if weakest == firm {
			return nil, slices.DeleteFunc(sorted, func(op *Operation) bool { return component[op.Index] != tangled })
		}
	}
	for i, op := range sorted {
		op.Index, op.After = i, make([]*Operation, len(op.links))
		for j, l := range op.links {
			op.After[j] = l.to
		}
		op.links = nil
	}
	return sorted, nil
}

// components numbers the strongly connected components by Tarjan's method,
// without recursion. Each comes in sorted after all that it waits for.
func components(ops []*Operation) (sorted []*Operation, component []int) {
	type frame struct {
		op   *Operation
		next int
	}
	number, low := make([]int, len(ops)), make([]int, len(ops))
	component = make([]int, len(ops))
	var path []frame
	var open []*Operation
	count := 0
	enter := func(op *Operation) {
		count++
		number[op.Index], low[op.Index] = count, count
		path, open = append(path, frame{op: op}), append(open, op)
	}
	for _, root := range ops {
		if number[root.Index] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			i := top.op.Index
			if top.next < len(top.op.links) {
				to := top.op.links[top.next].to
				if number[to.Index] == 0 {
					enter(to) // the link is looked at again on the way back
					continue
				}
				if top.next++; component[to.Index] == 0 {
					low[i] = min(low[i], low[to.Index])
				}
				continue
			}
			path = path[:len(path)-1]
			for low[i] == number[i] && component[i] == 0 {
				last := open[len(open)-1]
				open, sorted, component[last.Index] = open[:len(open)-1], append(sorted, last), number[i]
			}
		}
	}
	return sorted, component
}
