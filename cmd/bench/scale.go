//go:build linux

package main

import "fmt"

func (b *bench) scale() {
	table("10,000 resources, and that time over the time for 1,000", "Shape", "validate", "Growth", "No-op plan", "Growth", "Memory")
	for _, s := range shapes {
		var validations, plans []func() sample
		for _, n := range []int{1000, 10_000} {
			files := s.files(n)
			stackc, top := program{path: b.stackc, dir: b.folder(files)}, topFile(files)
			stackc.run("deploy", top, "--sim")
			validations = append(validations, stackc.task("validate", top))
			plans = append(plans, stackc.task("plan", top, "--sim", "--exit-code"))
		}
		v, p := inTurn(5, validations...), inTurn(3, plans...)
		row(s.name, v[1].time(), v[1].over(v[0]), p[1].time(), p[1].over(p[0]), p[1].memory())
	}
}

// commands times the rest of what users run, to show which is slowest.
func (b *bench) commands() {
	names := []string{"fmt", "port", "render", "deploy", "status", "plan, all changed", "deploy, all changed", "destroy"}
	table("Other commands, with --sim where they need a cloud; a simulated server builds in 0.3 s", append([]string{"Input"}, names...)...)
	for _, s := range []shape{flat, flatHeat} {
		for _, n := range []int{10, 1000, 10_000} {
			files := s.files(n)
			stackc, top := program{path: b.stackc, dir: b.folder(files)}, topFile(files)
			got := map[string]sample{
				"render":            inTurn(3, stackc.task("render", top))[0],
				"deploy":            stackc.run("deploy", top, "--sim"),
				"status":            inTurn(3, stackc.task("status", top, "--sim"))[0],
				"plan, all changed": inTurn(3, stackc.task("plan", top, "--sim", "-P", "release=2"))[0],
			}
			got["deploy, all changed"] = stackc.run("deploy", top, "--sim", "-P", "release=2")
			got["destroy"] = stackc.run("destroy", top, "--sim", "--yes")
			if top == "stack.kdsl" {
				got["fmt"] = inTurn(3, stackc.task("fmt", top))[0]
			} else {
				got["port"] = inTurn(3, stackc.task("port", top, "-o", "ported", "--force"))[0]
			}
			cells := []string{fmt.Sprintf("%d servers, %s", n, s.name)}
			for _, name := range names {
				cells = append(cells, got[name].time())
			}
			row(cells...)
		}
	}
}
