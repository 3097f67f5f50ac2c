// Package function is the contract between the evaluator and the functions
// that the standard library gives it.
package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// Function is a pure function: the same arguments always give the same result.
type Function struct {
	Name string
	// Summary is one sentence for the reference.
	Summary string
	Params  []Param
	// Variadic lets the last param repeat.
	Variadic bool
	// Result is the kind of the result, for when it is unknown.
	Result value.Kind
	// SeesUnknowns makes Run responsible for arguments with unknowns in them.
	// Otherwise any unknown makes the result unknown, and Run is not called.
	SeesUnknowns bool
	// SeesSecrets makes Run responsible for keeping secrets secret. Otherwise
	// any secret makes the whole result secret.
	SeesSecrets bool
	// LooksUp is set if Run does not go through the lists and maps that it is
	// given, whose size then does not count as work.
	LooksUp bool
	// Run computes the result. Its error is an *Error, and quotes values only
	// through value.Describe.
	Run func(call Call) (value.Value, error)
}

// Param is one parameter of a function.
type Param struct {
	Name string
	// Kinds lists the kinds that are accepted. Empty means all.
	Kinds    []value.Kind
	Optional bool
	// TakesGroup lets the argument be a group, which arrives as a map from each
	// member's key to a handle. No other argument ever holds a handle.
	TakesGroup bool
}

// Call is one use of a function.
type Call struct {
	// Args fit the params in number and, as far as they are known, in kind.
	Args []value.Value
	// At is the call, which is the origin of any text that the function makes.
	At source.Range
	// WarnOfKeys, if it is set, takes all that is amiss with the keys of the map
	// at position arg. To call it with no warnings vouches for every key.
	WarnOfKeys func(arg int, warnings []KeyWarning)
	// Searched, if it is set, keeps the index of the lists that were last searched
	// in this pass. As a key, a value stands for its identity and not its content.
	Searched map[value.Value]map[string]bool
}

// KeyWarning is about a key that does no harm, but is likely a mistake.
type KeyWarning struct {
	Key           string
	Code          diag.Code
	Message, Hint string
}

// Error says why a call failed.
type Error struct {
	// Arg is the position of the argument at fault.
	Arg     int
	Message string
	// Hint says what to do.
	Hint string
}

// Errorf blames the argument at position arg.
func Errorf(arg int, format string, args ...any) *Error {
	return &Error{Arg: arg, Message: fmt.Sprintf(format, args...)}
}

// WithHint says what to do, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

// Param returns the parameter that takes the argument at position i.
func (f *Function) Param(i int) Param { return f.Params[min(i, len(f.Params)-1)] }

// Accepts reports whether f can be called with n arguments.
func (f *Function) Accepts(n int) bool {
	if n < len(f.Params) {
		return f.Params[n].Optional
	}
	return n == len(f.Params) || f.Variadic
}

// Signature returns the way to call f, such as get(from, key, [default]).
func (f *Function) Signature() string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		if names[i] = param.Name; f.Variadic && i == len(names)-1 {
			names[i] += "..."
		}
		if param.Optional {
			names[i] = "[" + names[i] + "]"
		}
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// Apply checks the kinds of the arguments and runs f, taking care of unknowns
// and secrets unless f does so itself.
func (f *Function) Apply(call Call) (value.Value, error) {
	for i, arg := range call.Args {
		if err := f.Param(i).check(i, arg); err != nil {
			return value.Null, err.WithHint("call it as %s", f.Signature())
		}
	}
	hasSecret := slices.ContainsFunc(call.Args, value.Value.HasSecret)
	if !f.SeesUnknowns && slices.ContainsFunc(call.Args, value.Value.HasUnknown) {
		return value.Unknown(f.Result, "").SecretIf(hasSecret), nil
	}
	result, err := f.Run(call)
	return result.SecretIf(hasSecret && !f.SeesSecrets), err
}

func (p Param) check(position int, arg value.Value) *Error {
	if len(p.Kinds) == 0 || arg.Kind() == value.AnyKind || slices.Contains(p.Kinds, arg.Kind()) {
		return nil
	}
	wanted := make([]string, len(p.Kinds))
	for i, kind := range p.Kinds {
		wanted[i] = kind.String()
	}
	return Errorf(position, "%s must be %s, not %s", p.Name, strings.Join(wanted, " or "), arg.Kind())
}
