package cli

import (
	"strings"

	"github.com/stackc/stackc/compiler"
)

// habits says what to do in place of a command or a flag of Heat's client, where
// the nearest spelling would mislead.
var habits = map[string]string{
	"stack":             "stackc deploy creates and updates a stack, status shows it, and destroy deletes it",
	"create":            "stackc deploy creates a stack, and updates it",
	"update":            "stackc deploy updates a stack, and plan shows what that would do",
	"delete":            "stackc destroy deletes a stack",
	"show":              "stackc status lists a stack's resources, and output prints its outputs",
	"--dry-run":         "stackc plan shows what a deploy would do, and destroy shows its plan before it asks",
	"--wait":            "stackc always waits until the work is done",
	"--t":               templateHabit, // as -t is looked up
	"--template":        templateHabit,
	"--enable-rollback": "stackc deploy takes --rollback",
}

const templateHabit = "give the template with no flag, as in stackc deploy FILE --stack NAME"

// checkNotJoined refuses -P 'a=1;b=2' where b is a param too. Heat's client
// splits a lone --parameter there, and stackc would give it all to a.
func checkNotJoined(pairs []string, program *compiler.Program) error {
	if len(pairs) != 1 {
		return nil
	}
	for _, part := range strings.Split(pairs[0], ";")[1:] {
		if name, _, ok := strings.Cut(part, "="); ok && program.Top().Params.Get(name) != nil {
			return usagef("a ; does not separate params: give %s a -P of its own, or if this is all one value, put it in %sNAME", name, paramVariable)
		}
	}
	return nil
}
