package show

import (
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/runtime/recovery"
)

// Recovery says what a recovery could not get back, and what it does about leftovers.
func (c Console) Recovery(report *recovery.Report, fate recovery.Fate) {
	var lost, missing, leftovers, unclaimed []string
	for _, n := range report.Lost {
		if n.Type.FoundBy == schema.InState {
			lost = append(lost, n.Address.String()+": the next deploy generates another, which changes all that reads it")
		} else {
			lost = append(lost, n.Address.String()+": the object is kept, and its secret reads as empty until it is replaced")
		}
	}
	for _, n := range report.Missing {
		missing = append(missing, n.Address.String()+" ("+n.Type.Name+")")
	}
	for _, found := range report.Leftovers {
		leftovers = append(leftovers, report.Secrets.Scrub(found.String()))
	}
	for _, found := range report.Unclaimed {
		unclaimed = append(unclaimed, report.Secrets.Scrub(found.String()))
	}
	c.listUnder("These generated secrets are lost. If you have a copy, pass it as --secret-file ADDRESS=PATH.", lost)
	c.listUnder("These were not found, so the next deploy makes them. If one exists without its marker, pass --use ADDRESS=ID.", missing)
	if fate == recovery.Keep {
		c.listUnder("These stay in the cloud, outside the stack.", leftovers)
	} else {
		c.listUnder("These are left over, for the next deploy or destroy to delete.", leftovers)
	}
	c.listUnder("These have no marker, and only leftovers use them. If the stack made one, delete it yourself.", unclaimed)
}

func (c Console) listUnder(heading string, lines []string) {
	if len(lines) > 0 {
		c.Printf("\n%s\n", heading)
	}
	for _, line := range lines {
		c.Printf("  %s\n", printable(line))
	}
}
