package cli

var stateCommand = command{
	name:        "state",
	summary:     "Move a stack's state, forget resources, or make or change the key.",
	subcommands: []command{exportCommand, importCommand, forgetCommand, keygenCommand, rekeyCommand},
}
