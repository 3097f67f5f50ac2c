package corpus

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/yamldoc"
	"github.com/stackc/stackc/stdlib"
)

// otherRenderings lists each template that does not render as in Heat, and why.
var otherRenderings = map[string]string{
	"openstack-heat-templates/cfn/deb/MultiNode_DevStack.yaml": "the oracle has a token for AWS::Region, where Heat and stackc have a constant",
	"opentelekomcloud-infra-heat-templates/awx/awx.yaml":       plugInAttributes,
	"opentelekomcloud-infra-heat-templates/awx/awx_stack.yaml": plugInAttributes,
	"opentelekomcloud-infra-heat-templates/awx/bastion.yaml":   plugInAttributes,
}

const plugInAttributes = "all the attributes of a plug-in's type are unknown; the oracle's stand-in for it has none"

func TestOriginalAndPortRenderAsInHeat(t *testing.T) {
	t.Parallel()
	env := stdlib.Env()
	judge(t, samples(t, sample.wouldCreate), otherRenderings, 3, func(s sample) string {
		want := s.resolved()
		options := compiler.Options{Mode: compiler.Render, Params: generated(want)}
		original, problems := compile(env, s.path(), s.environments(), options)
		if problems.HasErrors() {
			return firstError(problems)
		}
		if difference := compare(original, want); difference != "" {
			return difference
		}

		// Users port without giving the required parameters.
		result, problems := port.Port(env, s.path(), s.environments(), nil)
		if problems.HasErrors() {
			return "port: " + firstError(problems)
		}
		inPort := env
		inPort.ReadFile = result.ReadFile
		ported, problems := compile(inPort, result.Files[0].Path, result.Environments, options)
		if problems.HasErrors() {
			return "the port: " + firstError(problems)
		}
		if difference := compare(ported, want); difference != "" {
			return "the port: " + difference
		}
		return checkText(env, s.path(), result.Files[0])
	})
}

// checkText checks that a port is formatted and has every comment of its original.
func checkText(env compiler.Env, path string, ported port.File) string {
	tree, _ := syntax.Parse(source.NewFile(ported.Path, string(ported.Data)))
	if format.File(tree) != string(ported.Data) {
		return "fmt would change the port"
	}
	data, _ := env.ReadFile(path) // it has been compiled
	file, _ := source.Decode(path, data)
	document, _ := yamldoc.Parse(file)
	counts := map[string]int{}
	for _, at := range document.Comments() {
		comment := strings.TrimSpace(at.Text())
		if counts[comment]++; strings.Count(string(ported.Data), comment+"\n") < counts[comment] {
			return fmt.Sprintf("the port lacks the comment at %s", at)
		}
	}
	return ""
}
