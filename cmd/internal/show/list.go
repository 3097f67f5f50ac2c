package show

import (
	"cmp"
	"fmt"
	"strconv"
	"text/tabwriter"

	"github.com/stackc/stackc/runtime/state"
)

// Stacks writes a table of stacks.
func (c Console) Stacks(stacks []state.Summary) {
	table := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tRESOURCES\tCLOUD\tPROJECT\tREGION")
	for _, s := range stacks {
		resources := strconv.Itoa(s.Resources)
		if s.Unfinished > 0 {
			resources += fmt.Sprintf(" (%d unfinished)", s.Unfinished)
		}
		fmt.Fprintln(table, printable(fmt.Sprintf("%s\t%s\t%s\t%s\t%s",
			s.Name, resources, cmp.Or(s.Cloud, "-"), cmp.Or(s.Project, "-"), cmp.Or(s.Region, "-"))))
	}
	_ = table.Flush() // a failed write has nowhere to be reported
}
