package cli

import (
	"embed"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// The scripts know nothing of the commands: each asks stackc what may come next.
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

// completionCommand is a function, since it lists the commands and is one of them.
func completionCommand() command {
	return command{
		name:     "completion",
		operands: "SHELL",
		summary:  "Print the script that completes stackc in bash, zsh or fish.",
		example:  "source <(stackc completion bash)",
		define: func(flags *pflag.FlagSet) action {
			line := flags.String("line", "", "print what could end the command line `TEXT`")
			flags.Lookup("line").Hidden = true
			return func(a *app, operands []string) error {
				shell := operands[0]
				if !slices.Contains(shells, shell) {
					return usagef("there is no script for %q; the shells are: %s", shell, strings.Join(shells, ", "))
				}
				if !flags.Changed("line") {
					script, err := completionScripts.ReadFile("completion/" + shell)
					a.out.Printf("%s", script)
					return err
				}
				for _, o := range complete(*line) {
					a.out.Printf("%s\n", o.forShell(shell))
				}
				return nil
			}
		},
	}
}

// offer is a word that could come next, of which typed is there already.
type offer struct{ word, meaning, typed string }

func (o offer) forShell(shell string) string {
	switch shell {
	case "bash": // which starts a new word after a colon or an =
		return o.word[strings.LastIndexAny(o.typed, ":=")+1:]
	case "zsh":
		return strings.TrimSuffix(strings.ReplaceAll(o.word, ":", `\:`)+":"+o.meaning, ":")
	}
	return strings.TrimSuffix(o.word+"\t"+o.meaning, "\t")
}

// complete returns what could end a command line, or nothing where a path is due.
func complete(line string) []offer {
	words := strings.Fields(line + "_") // so that the last word is never missing
	if len(words) < 2 {
		return nil
	}
	before, typed := words[1:len(words)-1], strings.TrimSuffix(words[len(words)-1], "_")
	if len(before) > 0 && before[0] == "help" {
		before = before[1:]
	}
	offers := command{subcommands: commands()}.offers(before, typed)
	for i := range offers {
		offers[i].typed = typed
	}
	return slices.DeleteFunc(offers, func(o offer) bool { return !strings.HasPrefix(o.word, typed) })
}

func (c command) offers(before []string, typed string) (offers []offer) {
	if c.subcommands != nil {
		for _, sub := range c.subcommands {
			word := strings.TrimPrefix(sub.name, c.name+" ")
			if len(before) == 0 {
				offers = append(offers, offer{word: word, meaning: sub.summary})
			} else if word == before[0] {
				return sub.offers(before[1:], typed)
			}
		}
		return offers
	}
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	c.define(flags)
	name, _, hasValue := strings.Cut(typed, "=")
	previous := longFlag(flags, strings.Join(before[max(0, len(before)-1):], ""))
	switch {
	case strings.HasPrefix(typed, "--") && hasValue:
		return offersOf(name+"=", choices(longFlag(flags, name)))
	case strings.HasPrefix(typed, "-"):
		flags.VisitAll(func(f *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(f); !f.Hidden {
				offers = append(offers, offer{word: "--" + f.Name, meaning: usage})
			}
		})
		return append(offers, offer{word: "--help", meaning: "show the flags and an example"})
	case previous != nil && previous.NoOptDefVal == "": // an optional value comes only after an =
		return offersOf("", choices(previous))
	case c.name == explainCommand.name:
		return offersOf("", newReference().topics())
	case c.name == completionCommand().name:
		return offersOf("", shells)
	}
	return nil
}

// longFlag returns the flag that a word such as --format names, or nil.
func longFlag(flags *pflag.FlagSet, word string) *pflag.Flag {
	if name, ok := strings.CutPrefix(word, "--"); ok {
		return flags.Lookup(name)
	}
	return nil
}

const choicesAnnotation = "choices"

// completeWith notes all the values that a flag can take.
func completeWith[S ~string](flags *pflag.FlagSet, name string, values ...S) {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = string(v)
	}
	flags.Lookup(name).Annotations = map[string][]string{choicesAnnotation: words}
}

func choices(f *pflag.Flag) []string {
	if f == nil {
		return nil
	}
	return f.Annotations[choicesAnnotation]
}

func offersOf(prefix string, words []string) (offers []offer) {
	for _, word := range words {
		offers = append(offers, offer{word: prefix + word})
	}
	return offers
}
