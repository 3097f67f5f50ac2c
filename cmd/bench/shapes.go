//go:build linux

package main

import (
	"fmt"
	"strings"
)

// shape is a stack of any size. Its top file is stack.kdsl or stack.yaml.
type shape struct {
	name  string
	files func(resources int) map[string]string
}

func topFile(files map[string]string) string {
	if _, ok := files["stack.kdsl"]; ok {
		return "stack.kdsl"
	}
	return "stack.yaml"
}

// numbered repeats a text in which THIS is 1 to n, and LAST is one less.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := 1; i <= n; i++ {
		all.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i), "LAST", fmt.Sprint(i-1)).Replace(text))
	}
	return all.String()
}

// modules is how many there are in a stack of 10,000 resources.
const modules, perModule = 500, 10_000 / modules

// Each shape names its resources after the param release, so that a new value changes them all.
const (
	kdslHead = "param release: string { default = \"1\" }\n"
	heatHead = "heat_template_version: rocky\nparameters:\n  release: {type: string, default: '1'}\nresources:\n"

	kdslServer = `resource sTHIS: OS::Nova::Server {
  name      = "web-THIS-${param.release}"
  flavor    = "m1.tiny"
  image     = "cirros"
  networks  = [{ network = "private" }]
  user_data = "#!/bin/sh\necho THIS > /etc/index\n"
}
`
	heatServer = `  sTHIS:
    type: OS::Nova::Server
    properties:
      name: {list_join: ['-', [web-THIS, {get_param: release}]]}
      flavor: m1.tiny
      image: cirros
      networks: [{network: private}]
      user_data_format: RAW
      user_data: |
        #!/bin/sh
        echo THIS > /etc/index
`
)

var (
	flat = shape{"flat", func(n int) map[string]string {
		return map[string]string{"stack.kdsl": kdslHead + numbered(n, kdslServer)}
	}}
	flatHeat = shape{"flat, Heat", func(n int) map[string]string {
		return map[string]string{"stack.yaml": heatHead + numbered(n, heatServer)}
	}}
)

var shapes = []shape{
	flat, flatHeat,
	{"a chain", func(n int) map[string]string {
		return map[string]string{"stack.kdsl": kdslHead + "resource r0: OS::Neutron::Net { name = param.release }\n" +
			numbered(n-1, "resource rTHIS: OS::Neutron::Net { name = rLAST.id }\n")}
	}},
	{"a chain, Heat", func(n int) map[string]string {
		return map[string]string{"stack.yaml": heatHead + "  r0: {type: OS::Neutron::Net, properties: {name: {get_param: release}}}\n" +
			numbered(n-1, "  rTHIS: {type: OS::Neutron::Net, properties: {name: {get_resource: rLAST}}}\n")}
	}},
	{"two groups that read each other", func(n int) map[string]string {
		return map[string]string{"stack.kdsl": kdslHead + fmt.Sprintf(`
group a: OS::Neutron::Net { @count = %[1]d, name = index %% 2 == 0 ? param.release : b[index - 1].id }
group b: OS::Neutron::Net { @count = %[1]d, name = a[index].id }
`, n/2)}
	}},
	{"500 modules", func(n int) map[string]string {
		return map[string]string{
			"stack.kdsl": kdslHead + numbered(n/perModule, "resource mTHIS: \"part.kdsl\" { release = \"THIS-${param.release}\" }\n"),
			"part.kdsl":  kdslHead + numbered(perModule, kdslServer),
		}
	}},
	{"500 modules, Heat", func(n int) map[string]string {
		return map[string]string{
			"stack.yaml": heatHead + numbered(n/perModule, "  mTHIS: {type: part.yaml, properties: {release: {list_join: ['-', [mTHIS, {get_param: release}]]}}}\n"),
			"part.yaml":  heatHead + numbered(perModule, heatServer),
		}
	}},
}
