package eval

import (
	"slices"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
)

// stack is the structure that the first pass settles and later passes share.
type stack struct {
	*Program
	Options
	templates *templateList

	nodes []*graph.Node
	// referents are what handles stand for, by handle id.
	referents    []referent
	requirements []graph.Requirement
	vacancies    []graph.Vacancy
	renames
	// nowhere holds the lenient steps that the first pass found to lead nowhere.
	nowhere map[stepKey]bool
}

// referent is a whole group if instance is nil.
type referent struct {
	block    *block
	instance *instance
}

// scope is one use of a template.
type scope struct {
	module *check.Module
	// owner is nil for the top template and in a generic pass.
	owner *instance
	// names are those of the modules around it, for the resource registry.
	names  []string
	blocks map[*ast.Resource]*block
	// gate is what everything in the scope waits for, or nil.
	gate *graph.Node
}

// block is a resource, group or lookup declaration in one scope.
type block struct {
	scope    *scope
	decl     *ast.Resource
	typeName string
	target   Target
	// node is that of a group.
	node *graph.Node
	// handle is null if the block is off.
	handle  value.Value
	members []*instance
	// byKey maps a group's keys to the handles of its members.
	byKey value.Value

	// maybeOff is set if the condition is unknown, and dead if a generic pass
	// finds it always false.
	maybeOff, dead bool
	// standIn is set if a group's keys are unknown. It then has one member, which
	// stands for any.
	standIn bool
	// allRead is instance.allRead for every member.
	allRead bool
	// indexVar is the text that @index_var replaces.
	indexVar string
	// plain holds the invariant properties that have been searched for it in vain.
	plain map[*ast.Attribute]bool
}

// instance is a single resource, lookup or module, or one member of a group.
type instance struct {
	block  *block
	node   *graph.Node
	handle value.Value
	// inner is the scope of a module. A generic pass has none.
	inner *scope
	// allRead is set if only the deploy will tell which attributes are read.
	allRead bool
}

func newScope(module *check.Module, owner *instance, names []string) *scope {
	return &scope{module: module, owner: owner, names: names, blocks: make(map[*ast.Resource]*block, len(module.Resources.All))}
}

func (s *scope) node() *graph.Node {
	if s.owner == nil {
		return nil
	}
	return s.owner.node
}

func (s *scope) address() graph.Address {
	if s.owner == nil {
		return graph.Address{}
	}
	return s.owner.node.Address
}

func (b *block) isUncertain() bool { return b.maybeOff || b.dead || b.standIn }

// isUncertain reports whether the instance may turn out not to exist.
func (inst *instance) isUncertain() bool {
	owner := inst.block.scope.owner
	return inst.block.isUncertain() || owner != nil && owner.isUncertain()
}

func (inst *instance) frame() frame {
	if inst.block.decl.Kind == ast.Group {
		return frame{scope: inst.block.scope, member: inst}
	}
	return frame{scope: inst.block.scope}
}

// label names an attribute while it is unknown. A label promises one value that
// will exist, so an uncertain instance gives none.
func (inst *instance) label(attribute string) string {
	if inst.block.isUncertain() {
		return ""
	}
	return inst.node.Address.String() + "." + attribute
}

func (inst *instance) noteRead(attribute string) {
	if !slices.Contains(inst.node.Reads, attribute) {
		inst.node.Reads = append(inst.node.Reads, attribute)
	}
}

// isAllRead counts what is inside a module, which resource.NAME reaches.
func (inst *instance) isAllRead() bool {
	owner := inst.block.scope.owner
	return inst.allRead || inst.block.allRead || owner != nil && owner.isAllRead()
}

// completeReads notes every attribute of the instances of which any may be read.
func (s *stack) completeReads() {
	for _, r := range s.referents {
		if inst := r.instance; inst != nil && inst.node.Type != nil && inst.isAllRead() {
			inst.node.Reads = inst.node.Type.AttributeNames()
		}
	}
}

func (s *stack) newHandle(b *block, inst *instance) value.Value {
	s.referents = append(s.referents, referent{b, inst})
	return value.Handle(len(s.referents) - 1)
}

func (s *stack) addNode(node *graph.Node) *graph.Node {
	s.nodes = append(s.nodes, node)
	return node
}

// groupOf returns the group that v is a handle on, or nil.
func (s *stack) groupOf(v value.Value) *block {
	if v.Kind() != value.HandleKind || isOmit(v) || s.referents[v.HandleID()].instance != nil {
		return nil
	}
	return s.referents[v.HandleID()].block
}

func (s *stack) nameOf(handle value.Value) string {
	return s.referents[handle.HandleID()].block.decl.Name.Text
}

// membersOf returns a map from a group's keys to handles on its members.
func (e *evaluator) membersOf(group *block) value.Value {
	if group.standIn {
		return e.undecided(value.MapKind)
	}
	return group.byKey
}
