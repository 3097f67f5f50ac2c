package plan

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// Some attributes change though nothing is done to their object (schema.Follow).
// Where the template reads one and the plan changes what it follows, the plan
// takes it as unknown, and it is read again once those changes are made.

// outlook is what becomes of a node's attributes through changes to others.
type outlook struct {
	// followed lists all that change, and unknown those that cannot be foreseen.
	followed, unknown []string
	// renamed has, for each attribute, the new key of each old one.
	renamed map[string]map[string]string
	causes  []*Operation
}

// foreseen returns the facts that will hold of a node when the deploy is over.
func (p *planner) foreseen(n *graph.Node) value.Value {
	op, o := p.ofNode[n.Index], p.outlooks[n]
	switch {
	case op == nil:
		return value.Null
	case o == nil:
		return op.Facts
	}
	facts := Without(op.Facts, o.unknown)
	for name, keys := range o.renamed {
		entries := facts.Get(name).Entries()
		for i, entry := range entries {
			if key, ok := keys[entry.Key]; ok {
				entries[i].Key = key
			}
		}
		if len(entries) > 0 {
			facts = facts.With(name, value.Map(entries...).SecretIf(facts.Get(name).IsSecret()))
		}
	}
	return facts
}

// Without returns facts in which some attributes are unknown.
func Without(facts value.Value, attributes []string) value.Value {
	return value.Map(slices.DeleteFunc(facts.Entries(), func(e value.Entry) bool { return slices.Contains(attributes, e.Key) })...)
}

// follow brings the outlooks up to date with the operations, and reports whether
// that calls for deciding again.
func (p *planner) follow() (news bool) {
	causes := map[*schema.Follow]map[string][]*Operation{}
	for _, o := range p.outlooks {
		o.causes = nil
	}
	for _, op := range p.ofNode {
		if !inCloud(op.Node) {
			continue
		}
		for i := range op.Node.Type.Follows {
			rule := &op.Node.Type.Follows[i]
			read := slices.DeleteFunc(slices.Clone(rule.Attributes), func(name string) bool { return !slices.Contains(op.Node.Reads, name) })
			if len(read) == 0 {
				continue
			}
			if causes[rule] == nil {
				causes[rule] = p.causes(rule)
			}
			for _, name := range read {
				for _, key := range op.followed(rule, name) {
					for _, cause := range causes[rule][key] {
						news = p.expect(op, rule, name, cause) || news
					}
				}
			}
		}
	}
	return news
}

// expect notes that cause alters an attribute of op's object, and reports whether that is news.
func (p *planner) expect(op *Operation, rule *schema.Follow, attribute string, cause *Operation) bool {
	if p.outlooks[op.Node] == nil {
		p.outlooks[op.Node] = &outlook{renamed: map[string]map[string]string{}}
	}
	o := p.outlooks[op.Node]
	if o.causes = append(o.causes, cause); !slices.Contains(o.followed, attribute) {
		o.followed = append(o.followed, attribute)
	}
	if name := cause.Inputs.Get("name"); rule.ByName && schema.IsSet(name) && !name.HasUnknown() && !name.HasSecret() {
		old := cause.Seen.Attributes.Get("name").Text()
		if o.renamed[attribute] == nil {
			o.renamed[attribute] = map[string]string{}
		}
		_, expected := o.renamed[attribute][old]
		o.renamed[attribute][old] = name.Text()
		return !expected
	}
	// An error may come from reading an item that is yet to be appended.
	if slices.Contains(o.unknown, attribute) || rule.Appends && !p.problems.HasErrors() {
		return false
	}
	o.unknown = append(o.unknown, attribute)
	// Of a new object nothing was known anyway, unless by way of a lookup that has read it.
	_, wasKnown := op.Facts.Lookup(attribute)
	return wasKnown || !managed(op.Node)
}

// followed returns the keys under which op's causes are found.
func (op *Operation) followed(rule *schema.Follow, attribute string) []string {
	switch {
	case rule.ByName:
		return op.Facts.Get(attribute).Keys()
	case rule.Mine == "":
		return op.identities()
	}
	return keysAt(op.Inputs, rule.Mine)
}

// causes indexes the operations that count for a rule. An object that no resource
// keeps has no operation yet, and is given a stand-in.
func (p *planner) causes(rule *schema.Follow) map[string][]*Operation {
	index := map[string][]*Operation{}
	add := func(op *Operation, keys []string) {
		for _, key := range keys {
			index[key] = append(index[key], op)
		}
	}
	counts := func(c Change) bool {
		return slices.Contains(rule.Changes, c.Property) || c.Property == head(rule.Theirs) || rule.ByName && c.Property == "name"
	}
	for _, op := range p.ofNode {
		switch changed := op.Updates != nil && slices.ContainsFunc(op.Changes, counts); {
		case op.Type != rule.Type:
		case rule.Theirs == "" && changed:
			add(op, op.identities())
		case rule.Theirs != "" && (changed || op.creates()):
			add(op, slices.Concat(keysAt(op.Inputs, rule.Theirs), keysAt(op.Object.Inputs.Masked, rule.Theirs)))
		}
	}
	for _, e := range p.entries {
		leaver := &Operation{Object: e.Object, Seen: e.Seen}
		if e.Object.Type == rule.Type && rule.Theirs != "" && p.ofToken[e.Object.Token()] == nil && !leaver.wasGone() && !e.Object.Retain {
			add(leaver, keysAt(e.Object.Inputs.Masked, rule.Theirs))
		}
	}
	return index
}

// head returns the property that a dotted path starts at.
func head(path string) string {
	property, _, _ := strings.Cut(path, ".")
	return property
}

// identities returns the keys by which inputs may refer to op's object.
func (op *Operation) identities() []string {
	unborn := value.Unknown(value.StringKind, op.Address.String()+"."+schema.ID)
	return keysAt(value.List(unborn, op.Facts.Get(schema.ID), op.Facts.Get("name"), op.Inputs.Get("name")), "")
}

// keysAt returns the text of each value at a path, which for an unknown is its label.
func keysAt(inputs value.Value, path string) (keys []string) {
	for _, v := range schema.Select(inputs, path) {
		if !v.HasUnknown() || v.Label() != "" {
			keys = append(keys, v.Text())
		}
	}
	return keys
}

// reread returns the operation that reads op's followed attributes again, or nil.
func (p *planner) reread(op *Operation) *Operation {
	o := p.outlooks[op.Node]
	if o == nil {
		return nil
	}
	again := p.add(&Operation{Action: Reread, Address: op.Address, Type: op.Type, Subject: op, Followed: o.followed})
	again.waitFor(op, firm)
	for _, cause := range o.causes {
		if cause.Node != nil {
			again.waitFor(cause, firm)
			continue
		}
		// What reads the attribute may have to be replaced before this can go.
		again.waitFor(p.ofToken[cause.Object.Token()], thrifty)
		again.Leaving = append(again.Leaving, cause.Object.ID)
	}
	return again
}
