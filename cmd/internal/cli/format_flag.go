package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// defineFormat declares --format, and returns what gives the chosen one of formats.
func defineFormat[F any](flags *pflag.FlagSet, what, usual string, formats map[string]F) func() (F, error) {
	names := slices.Sorted(maps.Keys(formats))
	listed := strings.Join(names, ", ")
	name := flags.String("format", usual, "write "+what+" in `FORMAT`: "+listed)
	completeWith(flags, "format", names...)
	return func() (F, error) {
		format, ok := formats[*name]
		if !ok {
			return format, usagef("there is no format %q; the formats are: %s", *name, listed)
		}
		return format, nil
	}
}
