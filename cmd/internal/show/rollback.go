package show

import "github.com/stackc/stackc/runtime/plan"

// Rollback says how far a rollback got.
func (c Console) Rollback(finished bool, lasting []plan.Lasting) {
	switch {
	case !finished:
		c.Printf("The rollback did not finish. To finish it, deploy the earlier template, or destroy a stack that had none.\n")
	case len(lasting) == 0:
		c.Printf("The deploy failed, and all that it did was rolled back.\n")
	default:
		c.Printf("The deploy failed, and was rolled back in part.\n")
	}
	if len(lasting) > 0 {
		c.Printf("This could not be undone:\n")
	}
	for _, l := range lasting {
		c.Printf("  %s: %s\n", c.paint(bold, printable(l.Address.String())), printable(l.Detail))
	}
}
