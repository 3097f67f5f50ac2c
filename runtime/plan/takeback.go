package plan

import (
	"slices"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

// takeBack is for a template that is put back in the middle of a replacement. A
// new object could not be made while the replaced one holds its claim, nor that
// be deleted before its users have somewhere to go. So the replaced one is taken
// up again, as if an earlier run had begun to create it.
func (p *planner) takeBack(op *Operation) {
	for _, e := range p.at[op.Address] {
		o := &e.Object
		if o.Phase != state.Deposed || o.Deleting || o.Type != op.Type || e.Seen.Status != driver.Ready {
			continue
		}
		wanted := p.wants(op)
		inTheWay := slices.ContainsFunc(o.Claims, func(claim string) bool { _, ok := wanted[claim]; return ok })
		if inTheWay && p.judge(op, e, p.forced[op.Node]).unfit == "" {
			settings := op.Node.Settings
			o.Phase, o.Protect, o.Retain, o.Timeout = state.Pending, settings.Protect, settings.Retain, settings.Timeout
			return
		}
	}
}
