package cli

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stackc/stackc/cmd/internal/diagram"
	"github.com/stackc/stackc/cmd/internal/show"
	"github.com/stackc/stackc/stdlib/simulation"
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
	switch previous := strings.Join(before[max(0, len(before)-1):], ""); {
	case strings.HasPrefix(typed, "--") && hasValue:
		return c.values(name, name+"=")
	case strings.HasPrefix(typed, "-"):
		flags.VisitAll(func(f *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(f); !f.Hidden {
				offers = append(offers, offer{word: "--" + f.Name, meaning: usage})
			}
		})
		return append(offers, offer{word: "--help", meaning: "show the flags and an example"})
	case previous == "--format":
		return c.values(previous, "")
	}
	return c.values("", "")
}

// values offers what a flag can take, or with no flag the operand.
func (c command) values(flag, prefix string) (offers []offer) {
	var words []string
	switch {
	case flag == "--sim":
		for _, dialect := range simulation.Dialects {
			words = append(words, string(dialect))
		}
	case flag == "--format" && c.name == graphCommand.name:
		words = slices.Sorted(maps.Keys(diagram.Formats))
	case flag == "--format" && c.name == validateCommand.name:
		words = slices.Sorted(maps.Keys(show.FindingFormats))
	case flag == "" && c.name == explainCommand.name:
		words = newReference().topics()
	case flag == "" && c.name == completionCommand().name:
		words = shells
	}
	for _, word := range words {
		offers = append(offers, offer{word: prefix + word})
	}
	return offers
}
