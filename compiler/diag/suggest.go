package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// maxListed is how many choices a hint spells out.
const maxListed = 12

// MaxSuggestions is for how many wrong names a file's own names are searched.
// With no bound, thousands of them would take time with the square of its size.
const MaxSuggestions = 100

// Nearest returns the choice that name is most likely a slip for, or "".
func Nearest(name string, choices []string) string {
	best, bestDistance := "", len(name)
	for _, choice := range choices {
		// A slip gets about one letter in three wrong.
		allowed := min((max(len(name), len(choice))+2)/3, bestDistance-1)
		if distance := slips(name, choice, allowed); distance <= allowed {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// WithinEdits reports whether so many edits, in any case of letters, lead from a to b.
func WithinEdits(a, b string, most int) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	// Of one more parts than there are edits, one is left whole. That is far quicker to rule out.
	for part, parts := 0, most+1; part < parts; part++ {
		if strings.Contains(b, a[part*len(a)/parts:(part+1)*len(a)/parts]) {
			return slips(a, b, most) <= most
		}
	}
	return false
}

// slips counts the edits from a to b, unless their lengths show them to be more than most.
// Two letters that have changed places are one.
func slips(a, b string, most int) int {
	if gap := len(a) - len(b); max(gap, -gap) > most {
		return most + 1
	}
	a, b = strings.ToLower(a), strings.ToLower(b)
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.Distance(a, b, nil)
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
