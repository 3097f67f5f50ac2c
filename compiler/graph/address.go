package graph

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Address names one thing in a stack: db, db.server, workers[2] or
// disks["a"].volume. It has one printed form, and can be a map key. The zero
// Address is the stack itself.
type Address struct{ text string }

// Child returns the address of name inside the module at a.
func (a Address) Child(name string) Address {
	if strings.ContainsAny(name, ".[]\"") {
		name = "`" + name + "`"
	}
	if a.IsRoot() {
		return Address{name}
	}
	return Address{a.text + "." + name}
}

// Member returns the address of a member of the group at a.
func (a Address) Member(key string) Address {
	if key == "" || strings.Trim(key, "0123456789") != "" {
		key = strconv.Quote(key)
	}
	return Address{a.text + "[" + key + "]"}
}

// IsRoot reports whether a is the stack itself.
func (a Address) IsRoot() bool { return a.text == "" }

// Contains reports whether other is a or lies inside it.
func (a Address) Contains(other Address) bool {
	rest, ok := strings.CutPrefix(other.text, a.text)
	return ok && (a.IsRoot() || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Enclosing yields each address that Contains a, from the root to a itself.
func (a Address) Enclosing() iter.Seq[Address] {
	return func(yield func(Address) bool) {
		var at Address
		for rest := "." + a.text; yield(at) && at != a; {
			// An Address is always well formed, so neither parse can fail.
			if rest[0] == '[' {
				at, rest, _ = at.parseKey(rest[1:])
			} else {
				at, rest, _ = at.parseName(rest)
			}
		}
	}
}

// Moved returns a with the leading part from, which must contain it and not be
// the root, exchanged for to.
func (a Address) Moved(from, to Address) Address {
	return Address{to.text + a.text[len(from.text):]}
}

func (a Address) String() string { return a.text }

// Compare orders addresses as people expect, with workers[2] before workers[10].
func (a Address) Compare(other Address) int {
	x, y := a.text, other.text
	for x != "" && y != "" {
		if nx, ny := leadingDigits(x), leadingDigits(y); nx > 0 && ny > 0 && nx != ny {
			return nx - ny
		}
		if x[0] != y[0] {
			return int(x[0]) - int(y[0])
		}
		x, y = x[1:], y[1:]
	}
	return len(x) - len(y)
}

func leadingDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// Parse returns the address that text spells, taken from inside a.
func (a Address) Parse(text string) (Address, error) {
	rest := "." + text
	for rest != "" {
		var err error
		if rest[0] == '[' {
			a, rest, err = a.parseKey(rest[1:])
		} else {
			a, rest, err = a.parseName(rest)
		}
		if err != nil {
			return Address{}, fmt.Errorf(`%q is not an address such as db, db.server, workers[2] or disks["a"]`, text)
		}
	}
	return a, nil
}

var errMalformed = errors.New("malformed address")

func (a Address) parseName(text string) (_ Address, rest string, _ error) {
	text, ok := strings.CutPrefix(text, ".")
	var name string
	if quoted, isQuoted := strings.CutPrefix(text, "`"); isQuoted && ok {
		name, rest, ok = strings.Cut(quoted, "`")
	} else {
		end := strings.IndexAny(text+".", ".[]\"")
		name, rest = text[:end], text[end:]
	}
	if !ok || name == "" {
		return a, "", errMalformed
	}
	return a.Child(name), rest, nil
}

func (a Address) parseKey(text string) (_ Address, rest string, _ error) {
	key, rest, ok := strings.Cut(text, "]")
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		key, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest, ok = strings.CutPrefix(text[len(quoted):], "]")
	} else if key == "" || strings.Contains(key, `"`) {
		ok = false
	}
	if !ok {
		return a, "", errMalformed
	}
	return a.Member(key), rest, nil
}

// MarshalText gives the printed form.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.text), nil }

// UnmarshalText reads the printed form.
func (a *Address) UnmarshalText(text []byte) (err error) {
	if *a = (Address{}); len(text) > 0 {
		*a, err = a.Parse(string(text))
	}
	return err
}
