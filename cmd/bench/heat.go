//go:build linux

package main

import (
	"fmt"
	"strings"

	"github.com/stackc/stackc/stdlib/openstack"
)

var orchestration = openstack.API{Type: "orchestration", Name: "Heat", Version: "v1"}

// heat is timed from its request to the stack list that shows the end, with no login and no client start-up.
type heat struct {
	client
	template string
}

func (b *bench) heat() heat { return heat{b.logIn(), b.readShared("bench/cluster.yaml")} }

func (h heat) validate() sample {
	return timed(func() { h.call(orchestration, "POST", "validate", object{"template": h.template}) })
}

func (h heat) deployer(minions int) deployer {
	parameters := object{"minions": minions}
	var path string
	step := func(request func(), ending string) func() sample {
		return func() sample { return timed(func() { request(); h.await(ending) }) }
	}
	return deployer{
		name: "Heat",
		create: step(func() {
			made := h.call(orchestration, "POST", "stacks", object{"stack_name": stackName, "template": h.template, "parameters": parameters})
			path = "stacks/" + stackName + "/" + made.Get("stack").Get("id").Text()
		}, "CREATE_COMPLETE"),
		noOp:    step(func() { h.call(orchestration, "PUT", path, object{"template": h.template, "parameters": parameters}) }, "UPDATE_COMPLETE"),
		destroy: step(func() { h.call(orchestration, "DELETE", path, nil) }, ""),
	}
}

// await returns once the stack has the status, or with "" is gone.
func (h heat) await(ending string) {
	poll(func() bool {
		stacks := h.call(orchestration, "GET", "stacks?name="+stackName, nil).Get("stacks").Items()
		if len(stacks) == 0 {
			return ending == ""
		}
		status := stacks[0].Get("stack_status").Text()
		if strings.HasSuffix(status, "FAILED") && (ending != "" || status == "DELETE_FAILED") {
			check(fmt.Errorf("the stack in Heat is %s: %s", status, stacks[0].Get("stack_status_reason").Text()))
		}
		return status == ending
	})
}
