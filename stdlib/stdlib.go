// Package stdlib is what stackc knows beyond the language: functions, resource
// types, their drivers and the simulator, each in a package below this one.
package stdlib

import (
	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/stdlib/boot"
	"github.com/stackc/stackc/stdlib/docker"
	"github.com/stackc/stackc/stdlib/funcs"
	"github.com/stackc/stackc/stdlib/heat"
	"github.com/stackc/stackc/stdlib/neutron"
	"github.com/stackc/stackc/stdlib/subnets"
	"github.com/stackc/stackc/stdlib/types"
)

// Env returns the built-in functions and types, with the files on disk.
func Env() compiler.Env {
	return compiler.Env{
		Functions: funcs.All(), Types: types.Registry(), ExistsKinds: types.ExistsKinds(), ReadFile: source.ReadFile,
		Inspections: []eval.Inspection{boot.Inspect, subnets.Inspect, neutron.InspectRules, docker.Inspect}, Composers: heat.Composers(),
	}
}
