// Package heat has those of Heat's own types that need no cloud.
package heat

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// RandomStringType is the name of the type that RandomString makes.
const RandomStringType = "OS::Heat::RandomString"

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

var classes = map[string]string{
	"lettersdigits": lowercase + uppercase + digits,
	"letters":       lowercase + uppercase,
	"lowercase":     lowercase,
	"uppercase":     uppercase,
	"digits":        digits,
	"hexdigits":     digits + "ABCDEF",
	"octdigits":     "01234567",
}

// RandomString is the generator of OS::Heat::RandomString.
type RandomString struct{}

// pool is some characters, and how many of them a string must have.
type pool struct {
	characters string
	least      int
}

// Generate draws each pool's minimum, fills up from all pools, and shuffles.
func (RandomString) Generate(object driver.Object) (value.Value, error) {
	length := int(object.Inputs.Get("length").Int())
	var text []rune
	all := ""
	for _, p := range pools(object.Inputs) {
		if p.characters == "" {
			return value.Null, errors.New("an entry of character_sequences has an empty sequence; give it some characters")
		}
		text, all = draw(text, p.characters, p.least), all+p.characters
	}
	switch {
	case all == "":
		return value.Null, errors.New("there are no characters to draw from; give character_classes or character_sequences an entry")
	case len(text) > length:
		return value.Null, fmt.Errorf("length is %s, less than the minimums of the classes and sequences add up to; raise it or lower them",
			object.Inputs.Get("length"))
	}
	text = draw(text, all, length-len(text))
	for i := len(text) - 1; i > 0; i-- {
		j := below(i + 1)
		text[i], text[j] = text[j], text[i]
	}
	secret := value.String(string(text)).Secret()
	return value.Map(value.Entry{Key: schema.ID, Value: secret}, value.Entry{Key: "value", Value: secret}, value.Entry{Key: "show"}), nil
}

func pools(inputs value.Value) []pool {
	var all []pool
	for _, entry := range inputs.Get("character_sequences").Items() {
		all = append(all, pool{entry.Get("sequence").Text(), int(entry.Get("min").Int())})
	}
	for _, entry := range inputs.Get("character_classes").Items() {
		all = append(all, pool{classes[entry.Get("class").Text()], int(entry.Get("min").Int())})
	}
	// As in Heat, the default class stays beside sequences, but gives way to the old spelling.
	if old := inputs.Get("sequence").Text(); old != "" {
		return append(all, pool{classes[old], 1})
	}
	if inputs.Get("character_classes").IsNull() {
		return append(all, pool{classes["lettersdigits"], 1})
	}
	return all
}

// draw appends n characters. One that is listed twice is no likelier for it.
func draw(text []rune, characters string, n int) []rune {
	set := slices.Compact(slices.Sorted(slices.Values([]rune(characters))))
	for range n {
		text = append(text, set[below(len(set))])
	}
	return text
}

func below(n int) int {
	i, _ := rand.Int(rand.Reader, big.NewInt(int64(n))) // the system's source never fails
	return int(i.Int64())
}
