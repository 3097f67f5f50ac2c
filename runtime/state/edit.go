package state

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Edit changes a stack inside Save or Stage. Setting something to what it is
// already writes nothing.
type Edit struct{ s *Stack }

// Put records an object.
func (e *Edit) Put(o Object) {
	e.s.objects[o.Token()] = o
	put(e.s, objectPrefix+o.Token(), e.s.key.storeObject(o))
}

// Depose marks an object as replaced, if it is still recorded.
func (e *Edit) Depose(token string) {
	if o, ok := e.s.objects[token]; ok {
		o.Phase = Deposed
		e.Put(o)
	}
}

// Remove drops the record of an object that is gone, or was never made.
func (e *Edit) Remove(token string) {
	delete(e.s.objects, token)
	e.s.drop(objectPrefix + token)
}

// Release drops the record of an object, and leaves a Remnant if its marker may
// be met again: because it is retained, or because of a create in doubt.
func (e *Edit) Release(o Object, retained bool) {
	e.Remove(o.Token())
	r := Remnant{Token: o.Token(), Type: o.Type, Doubt: o.Resent || o.InDoubt()}
	if retained && o.ID != "" {
		r.Retained = e.s.Fingerprint(o.MarkedID())
	}
	if o.InCloud() && (r.Doubt || r.Retained != "") {
		e.putRemnant(r)
	}
}

// Forget drops the record of an object at its user's wish. Whatever carries its
// marker is left alone from then on, even if its create was in doubt.
func (e *Edit) Forget(o Object) {
	e.Remove(o.Token())
	if o.InCloud() {
		e.putRemnant(Remnant{Token: o.Token(), Type: o.Type})
	}
}

func (e *Edit) putRemnant(r Remnant) {
	e.s.remnants[r.Token] = r
	put(e.s, remnantPrefix+r.Token, storedRemnant{Type: r.Type, Retained: r.Retained, Doubt: r.Doubt})
}

// JoinID returns the id of the join that gathers needs. It comes from them alone,
// so a join never changes under the objects that refer to it.
func JoinID(needs []string) string {
	sum := sha256.Sum256([]byte(strings.Join(needs, " ")))
	return "+" + hex.EncodeToString(sum[:12])
}

// PutJoins records joins, given by their JoinID.
func (e *Edit) PutJoins(joins map[string][]string) {
	for id, needs := range joins {
		e.s.joins[id] = needs
		put(e.s, joinPrefix+id, needs)
	}
}

// NeededJoins returns those of joins that needs lead to.
func NeededJoins(joins map[string][]string, needs []string) map[string][]string {
	needed := map[string][]string{}
	for todo := slices.Clone(needs); len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; joins[id] != nil && needed[id] == nil {
			needed[id] = joins[id]
			todo = append(todo, joins[id]...)
		}
	}
	return needed
}

// PruneJoins drops the joins that no object needs.
func (e *Edit) PruneJoins() {
	var needs []string
	for _, o := range e.s.objects {
		needs = append(needs, o.Needs...)
	}
	needed := NeededJoins(e.s.joins, needs)
	for id := range e.s.joins {
		if needed[id] == nil {
			e.s.drop(joinPrefix + id)
		}
	}
	e.s.joins = needed
}

// Bind ties the stack to a target, and makes it exist.
func (e *Edit) Bind(target driver.Target) {
	h := &e.s.header
	if h.Serial == 0 || target != (driver.Target{Cloud: h.Cloud, ProjectID: h.Project, Region: h.Region}) {
		h.Cloud, h.Project, h.Region = target.Cloud, target.ProjectID, target.Region
		e.s.touch()
	}
}

// SetParams records the params of a deploy.
func (e *Edit) SetParams(params []graph.Param) {
	recorded := map[string]Param{}
	for _, param := range params {
		recorded[param.Name] = e.s.recordParam(param)
	}
	e.putParams(recorded)
	e.traceParams(params)
}

func (e *Edit) putParams(params map[string]Param) {
	e.s.params = params
	stored := map[string]storedParam{}
	for name, p := range params {
		stored[name] = storedParam(p)
	}
	put(e.s, paramsKey, stored)
}

// SetRemoved records the keys that each group must not use again.
func (e *Edit) SetRemoved(removed map[graph.Address][]string) {
	e.s.removed = removed
	put(e.s, removedKey, removed)
}

// SetOutputs records the outputs. One that is not wholly known is stored as unknown.
func (e *Edit) SetOutputs(outputs []Output) {
	e.s.outputs = slices.Clone(outputs)
	stored := make([]storedOutput, len(outputs))
	for i, o := range outputs {
		stored[i] = storedOutput{Name: o.Name, Description: o.Description, Unknown: o.Value.HasUnknown(), Stale: o.Stale}
		if stored[i].Unknown {
			e.s.outputs[i].Value = value.Unknown(value.AnyKind, "")
		} else {
			stored[i].storedValue = e.s.key.store(o.Value)
		}
	}
	put(e.s, outputsKey, stored)
}

// Reset forgets all but the lineage, target and remnants of a stack that has no
// objects left, so that it needs its key no more.
func (e *Edit) Reset() {
	e.s.params, e.s.removed, e.s.outputs, e.s.traces = map[string]Param{}, nil, nil, nil
	e.s.origin = Origin{}
	for _, key := range []string{paramsKey, removedKey, outputsKey, tracesKey, originKey} {
		e.s.drop(key)
	}
	for _, r := range e.s.remnants {
		if strings.HasPrefix(r.Retained, keyedPrefix) {
			return
		}
	}
	if e.s.key.used.Store(false); e.s.header.Key != nil {
		e.s.header.Key, e.s.header.OtherKeys = nil, nil
		e.s.touch()
	}
}
