package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
)

// Who keeps a name that several declarations have.
const (
	containerRank = iota
	imageRank
	localRank
	lookupRank
	engineRank
)

// kind is how a type of the docker provider maps onto one of stackc's.
type kind struct {
	typeName string
	suffix   string
	rank     int
	// arguments have the same name and meaning in both.
	arguments []string
	// usual has the arguments that stackc lacks, with the value that asks for what it does anyway.
	usual map[string]bool
	// attributes gives stackc's name for each. All are strings.
	attributes map[string]string
}

// kindOf takes a type as it starts an address, and returns nil if it cannot be ported.
func kindOf(address string) *kind {
	switch address {
	case "docker_container":
		return &kind{
			typeName: "Docker::Container", suffix: "_container", rank: containerRank,
			arguments: strings.Fields(`capabilities command cpu_set cpu_shares destroy_grace_seconds devices dns entrypoint env host
				hostname image labels links max_retry_count memory must_run name network_mode ports privileged read_only restart
				stdin_open tty upload user volumes working_dir`),
			usual: map[string]bool{
				"attach": false, "logs": false, "publish_all_ports": false, "remove_volumes": true, "rm": false, "start": true, "wait": false,
			},
			attributes: map[string]string{"gateway": "gateway", "id": "id", "ip_address": "ip_address", "name": "name"},
		}
	case "docker_image":
		return &kind{
			typeName: "Docker::Image", suffix: "_image", rank: imageRank,
			arguments:  []string{"keep_locally", "name", "pull_triggers"},
			usual:      map[string]bool{"force_remove": false},
			attributes: map[string]string{"image_id": "image_id", "latest": "image_id", "name": "name", "repo_digest": "repo_digest"},
		}
	case "data.docker_registry_image":
		return &kind{
			typeName: "Docker::RegistryImage", suffix: "_in_registry", rank: lookupRank,
			arguments:  []string{"name"},
			usual:      map[string]bool{"insecure_skip_verify": false},
			attributes: map[string]string{"id": "sha256_digest", "name": "name", "sha256_digest": "sha256_digest"},
		}
	}
	return nil
}

// isOrdered tells the provider's lists from its sets.
func isOrdered(argument string) bool { return argument == "command" || argument == "entrypoint" }

// everyIPv4 is the provider's default for a port. Without an address, the engine listens on IPv6 too.
const everyIPv4 = "0.0.0.0"

// asProviderReads returns what the provider makes of a field's value, where stackc would make something else of it.
func (s scope) asProviderReads(block, field string, t term) term {
	written, isWritten := t.constantText()
	switch isAddress := block == "ports" && field == "ip"; {
	case block == "upload" && field == "file" && isWritten && !strings.HasPrefix(written, "/"):
		return s.constant(cty.StringVal("/"+written), t.at) // it is unpacked at the root
	case isAddress && t.isNull():
		t.expr = text(everyIPv4)
	case isAddress && t.nullable:
		t.expr = choice(binary(s.again(t), ast.Equal, null()), text(everyIPv4), t.expr)
	case t.literal != nil && (block == "volumes" && t.literal.RawEquals(cty.StringVal("")) || field == "external" && t.literal.RawEquals(cty.Zero)):
		t.expr = null()
	}
	return t
}

// addProviderDefaults spells out the defaults of the provider that are not stackc's.
func addProviderDefaults(block string, row *ast.Map) {
	hasIP := slices.ContainsFunc(row.Entries, func(e ast.MapEntry) bool {
		key, _ := ast.ConstantText(e.Key)
		return key == "ip"
	})
	if block == "ports" && !hasIP {
		row.Entries = append(row.Entries, ast.MapEntry{Key: text("ip"), Value: text(everyIPv4)})
	}
}

func (s scope) alias(b *hclsyntax.Block) string {
	a := b.Body.Attributes["alias"]
	if a == nil {
		return ""
	}
	alias, _ := modulePath(a.Expr)
	return alias
}

func (s scope) declareProvider(b *hclsyntax.Block) bool {
	at, alias := s.span(b.DefRange()), s.alias(b)
	if b.Labels[0] != "docker" {
		s.refuseItem(at, "the provider %s cannot be ported; only docker can", b.Labels[0])
		return false
	}
	if !s.isNew(strings.TrimSuffix("provider docker."+alias, "."), at) {
		return false
	}
	s.engines[alias] = nil
	if host := b.Body.Attributes["host"]; host != nil {
		s.engines[alias] = &local{scope: s, name: s.newName(strings.TrimPrefix(alias+"_engine", "_"), "_address", engineRank), value: host.Expr}
	}
	return true
}

// provider lowers the host to a let, which each resource of the provider names as its engine.
func (s scope) provider(b *hclsyntax.Block, c *cursor) []ast.Decl {
	var decls []ast.Decl
	c.open(b)
	for _, e := range entries(b.Body) {
		switch {
		case e.name == "host" && e.block == nil:
			decls = append(decls, s.engines[s.alias(b)].let(c, e.at))
		case e.name == "version":
			s.passOver(c, e, "stackc has the Docker types built in")
		case e.name != "alias":
			s.refuseItem(s.span(e.nameAt), "%s of the provider cannot be ported; only host and alias can", e.name)
		}
	}
	return decls
}

// engine returns the host of a resource's provider, or nil if it has none.
func (s scope) engine(b *hclsyntax.Block) *ast.Attribute {
	alias := ""
	if a := b.Body.Attributes["provider"]; a != nil {
		path := s.address(a.Expr)
		if path == nil {
			return nil
		}
		alias = nameAt(path, 1)
		if _, isDeclared := s.engines[alias]; path.RootName() != "docker" || alias != "" && !isDeclared {
			s.problems.Errorf(diag.UnknownName, s.span(a.Expr.Range()), "there is no such docker provider").WithHint("declare it; if it is in another file, port the whole folder")
		}
	}
	if s.engines[alias] == nil {
		return nil
	}
	at := s.engines[alias].scope.span(s.engines[alias].value.Range())
	return attribute("engine", s.convert(s.engines[alias].reference(at), cty.String).expr, at)
}

// address reads a reference that is not evaluated, which Terraform 0.11 has in
// quotes. It is nil if that has been reported.
func (s scope) address(e hclsyntax.Expression) hcl.Traversal {
	path, problems := hcl.AbsTraversalForExpr(unwrap(e))
	if quoted, ok := modulePath(e); ok {
		path, problems = hclsyntax.ParseTraversalAbs([]byte(quoted), "", hcl.InitialPos)
	}
	if problems.HasErrors() {
		s.problems.Errorf(diag.BadValue, s.span(e.Range()), "this must be a name, and cannot be computed").WithHint("write the name out")
		return nil
	}
	return path
}
