package show

import "github.com/stackc/stackc/runtime/state"

// Forgetting lists the objects whose records are to be dropped, and what becomes of each.
func (c Console) Forgetting(objects []state.Object) {
	for _, o := range objects {
		fate := printable(o.MarkedID().Masked().Text()) + " stays in the cloud"
		switch {
		case !o.InCloud():
			fate = "it exists only in the state, so its value is lost"
		case o.InDoubt():
			fate = "its create was never answered, and whatever that made stays in the cloud"
		}
		c.Printf("%s %s %s: %s\n", c.paint(cyan, "- forget"), c.paint(bold, printable(o.Address.String())), c.paint(faint, "("+o.Type+")"), fate)
	}
}
