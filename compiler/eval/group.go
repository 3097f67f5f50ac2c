package eval

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// standInKey is the key of the member that stands for any.
const standInKey = "?"

// expandGroup completes node, which has its address and parent, as the group b.
func (e *evaluator) expandGroup(b *block, node *graph.Node) {
	f := frame{scope: b.scope}
	node.Kind, node.Range, node.TypeName = graph.Group, b.decl.Name.At, b.typeName
	b.node, b.handle, b.plain = e.addNode(node), e.newHandle(b, nil), map[*ast.Attribute]bool{}

	prior := e.priorMembers(node)
	var unmatched []value.Value
	node.Settings.Removed, unmatched = e.removedKeys(b, prior)
	node.Settings.Batch = 1
	if size, ok := e.wholeNumberSetting(f, b.decl, "batch", 1); ok {
		node.Settings.Batch = int(size)
	}
	if text, ok := e.setting(f, b.decl, "index_var", value.StringKind); ok {
		b.indexVar = text.Text()
	}

	keys, known := e.memberKeys(b, prior)
	if b.standIn = !known || e.kind == genericPass; b.standIn {
		keys = []string{standInKey}
	}
	entries := make([]value.Entry, len(keys))
	for i, key := range keys {
		member := &graph.Node{Address: node.Address.Member(key), Parent: node, Key: key}
		member.Settings.Was = slices.Clone(e.movedIn[member.Address])
		for _, former := range node.Settings.Was {
			member.Settings.Was = append(member.Settings.Was, former.Member(key))
		}
		entries[i] = value.Entry{Key: key, Value: e.addInstance(b, member).handle}
	}
	if b.byKey = value.Map(entries...); len(unmatched) > 0 && !b.standIn {
		e.checkRemovals(b, prior, unmatched[0])
	}
	node.Written = value.Map(value.Entry{Key: "count", Value: value.Int(int64(len(keys)))})
}

func (e *evaluator) priorMembers(group *graph.Node) graph.Membership {
	if e.Prior != nil {
		for _, address := range append([]graph.Address{group.Address}, group.Settings.Was...) {
			if prior := e.Prior(address); len(prior.Members)+len(prior.Removed) > 0 {
				return prior
			}
		}
	}
	return graph.Membership{}
}

// removedKeys returns the keys that a group must not use, with the ids by which
// any were named, and the new items of @removed that name no member.
func (e *evaluator) removedKeys(b *block, prior graph.Membership) (removed []string, unmatched []value.Value) {
	f := frame{scope: b.scope}
	if remember, ok := e.setting(f, b.decl, "remember_removed", value.BoolKind); !ok || remember.Bool() {
		removed = slices.Clone(prior.Removed)
	}
	listed, _ := e.setting(f, b.decl, "removed", value.ListKind)
	keyOf := map[string]string{}
	for _, name := range prior.Removed {
		keyOf[name] = name
	}
	for _, member := range prior.Members {
		for _, name := range []string{member.ID, b.node.Address.Member(member.Key).String(), member.Key} {
			keyOf[name] = member.Key
		}
	}
	for _, item := range listed.Items() {
		if item.Kind() != value.StringKind && !item.IsInt() {
			e.wrongType(b.decl.Body.Setting("removed").Value, item, "each item of @removed", "a member's key or id")
		} else if name := value.Str(item).Text(); name != "" {
			key, matched := keyOf[name]
			if removed = append(removed, name, cmp.Or(key, name)); !matched {
				unmatched = append(unmatched, item)
			}
		}
	}
	slices.Sort(removed)
	return slices.Compact(removed), unmatched
}

// checkRemovals refuses a slip in @removed that would cost another member its place.
func (e *evaluator) checkRemovals(b *block, prior graph.Membership, unmatched value.Value) {
	var keys []string
	victim := ""
	for _, member := range prior.Members {
		keys = append(keys, member.Key)
		if _, stays := b.byKey.Lookup(member.Key); !stays && !b.isRemoved(member.Key) {
			victim = b.node.Address.Member(member.Key).String()
		}
	}
	if victim != "" {
		e.report(diag.Errorf(diag.NoSuchKey, b.decl.Body.Setting("removed").Value.Range(),
			"%s has no member %s to remove, so %s would go in its place", b.node.Address, unmatched, victim).
			WithHint("%s", diag.Choices(keys, "members")))
	}
}

func (e *evaluator) memberKeys(b *block, prior graph.Membership) (keys []string, known bool) {
	if each := b.decl.Body.Setting("each"); each != nil {
		keys, known = e.eachKeys(b, each)
		keys = slices.DeleteFunc(slices.Clone(keys), b.isRemoved)
		return keys, known && e.hasRoomFor(int64(len(keys)), each.Value)
	}
	count, known := e.wholeNumberSetting(frame{scope: b.scope}, b.decl, "count", 0)
	if !known || e.kind == genericPass || !e.hasRoomFor(count, b.decl.Body.Setting("count").Value) {
		return nil, false
	}
	return countedKeys(int(count), prior.Members, b.isRemoved), true
}

func (b *block) isRemoved(key string) bool {
	_, found := slices.BinarySearch(b.node.Settings.Removed, key)
	return found
}

// countedKeys keeps the members that a group has, healthy and low-numbered ones
// before others, and fills up with the lowest numbers that are free.
func countedKeys(count int, prior []graph.Member, isRemoved func(string) bool) []string {
	var healthy, failed []int
	for _, member := range prior {
		switch index, err := strconv.Atoi(member.Key); {
		case err != nil || index < 0 || strconv.Itoa(index) != member.Key || isRemoved(member.Key):
		case member.Failed:
			failed = append(failed, index)
		default:
			healthy = append(healthy, index)
		}
	}
	slices.Sort(healthy)
	slices.Sort(failed)
	indexes := slices.Concat(healthy, failed)
	indexes = indexes[:min(count, len(indexes))]
	kept := slices.Sorted(slices.Values(indexes))
	for index := 0; len(indexes) < count; index++ {
		if _, taken := slices.BinarySearch(kept, index); !taken && !isRemoved(strconv.Itoa(index)) {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	keys := make([]string, count)
	for i, index := range indexes {
		keys[i] = strconv.Itoa(index)
	}
	return keys
}

func (e *evaluator) eachKeys(b *block, each *ast.Attribute) (keys []string, known bool) {
	over, known := e.early(each.Value, "@each", func() value.Value { return e.eachValue(b, each.Value.Range()) })
	if !known {
		return nil, false
	}
	if over.Kind() != value.ListKind {
		return over.Keys(), true
	}
	seen := make(map[string]bool, over.Len())
	for _, item := range over.Items() {
		if item.Kind() != value.StringKind {
			e.report(diag.Errorf(diag.WrongType, each.Value.Range(), "each item of @each must be a string, not %s", item.Kind()).
				WithHint("give the items keys with {for x in list: key = x}"))
			return nil, false
		}
		if seen[item.Text()] {
			e.report(diag.Errorf(diag.BadValue, each.Value.Range(), "@each has %s twice", item).
				WithHint("each member needs a key of its own"))
			return nil, false
		}
		seen[item.Text()], keys = true, append(keys, item.Text())
	}
	return keys, true
}

// eachValue returns a group's @each as a map, a list or null.
func (e *evaluator) eachValue(b *block, use source.Range) value.Value {
	each := b.decl.Body.Setting("each")
	return e.once(cellKey{scope: b.scope, node: each}, "", use, func() value.Value {
		over := e.eval(frame{scope: b.scope}, each.Value)
		if group := e.groupOf(over); group != nil {
			return e.membersOf(group)
		}
		if kind := over.Kind(); kind != value.MapKind && kind != value.ListKind && kind != value.NullKind && kind != value.AnyKind {
			return e.wrongType(each.Value, over, "@each", "a map, a list of strings or a group")
		}
		return over
	})
}

// memberVariable returns index, key or value.
func (e *evaluator) memberVariable(member *instance, binding check.Binding, use source.Range) value.Value {
	if member == nil || member.block.standIn {
		return e.undecided(map[check.Binding]value.Kind{
			check.Index: value.NumberKind, check.Key: value.StringKind, check.Value: value.AnyKind,
		}[binding])
	}
	key := member.node.Key
	if binding == check.Index {
		index, _ := strconv.Atoi(key) // only a counted group has an index
		return value.Int(int64(index))
	}
	if binding == check.Value && member.block.decl.Body.Setting("each") != nil {
		if item, ok := e.eachValue(member.block, use).Lookup(key); ok {
			return item
		}
	}
	return value.String(key)
}

// wholeNumberSetting reads a setting that, as in Heat, may be given as text.
func (e *evaluator) wholeNumberSetting(f frame, decl *ast.Resource, name string, least int64) (int64, bool) {
	v, ok := e.setting(f, decl, name, value.NumberKind, value.StringKind)
	attr := decl.Body.Setting(name)
	if !ok {
		return 0, false
	}
	n, err := value.ParseNumber(value.Str(v).Text())
	if err != nil || n.Float() != float64(n.Int()) || n.Int() < least {
		hint := "correct the number"
		if quotient, ok := ast.Unparen(attr.Value).(*ast.Binary); ok && quotient.Op == ast.Divide {
			hint = "to round a division down, use //"
		}
		// Heat's count may show a hidden number, but other text stays hidden.
		call, isCall := attr.Value.(*ast.Call)
		v = v.SecretIf(err != nil && isCall && call.Name.Text == "public")
		e.report(diag.Errorf(diag.BadValue, attr.Value.Range(), "%s must be a whole number, %d or more, not %s", settingName(name, attr.At), least, v).
			WithHint("%s", hint))
		return 0, false
	}
	return n.Int(), true
}
