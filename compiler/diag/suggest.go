package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// maxListed is how many choices a hint spells out.
const maxListed = 12

// Nearest returns the choice that name is most likely a slip for, or "".
func Nearest(name string, choices []string) string {
	best, bestDistance := "", max(1, (len(name)+2)/3)+1
	name = strings.ToLower(name)
	for _, choice := range choices {
		if gap := len(choice) - len(name); max(gap, -gap) >= bestDistance {
			continue
		}
		distance := levenshtein.Distance(name, strings.ToLower(choice), nil)
		if distance < bestDistance && distance < len(name) {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// Suggest returns a hint for a name that is not among choices: the nearest
// one, or else the choices themselves. plural says what they are.
func Suggest(name string, choices []string, plural string) string {
	if near := Nearest(name, choices); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return Choices(choices, plural)
}

// Choices returns a hint that lists what there is to choose from.
func Choices(choices []string, plural string) string {
	if len(choices) == 0 {
		return "there are no " + plural
	}
	listed := slices.Clone(choices[:min(len(choices), maxListed)])
	if rest := len(choices) - len(listed); rest > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", rest))
	}
	return fmt.Sprintf("the %s are: %s", plural, strings.Join(listed, ", "))
}
