package state

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/secret"
)

// Secrets returns a new set that scrubs every value that a hidden param has had.
func (s *Stack) Secrets() *secret.Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	return secret.Traced(s.traces, s.traceDigest)
}

func (s *Stack) traceDigest(text string) string {
	return hex.EncodeToString(mac(s.key.digest, []byte("trace "+text))[:8])
}

// traceParams adds to the traces. Old ones stay, since objects outlive a change of params.
func (e *Edit) traceParams(params []graph.Param) {
	var hidden secret.Set
	for _, param := range params {
		hidden.Add(param.Value.SecretIf(param.Hidden))
	}
	if traces := hidden.Traces(e.s.traceDigest); traces != nil {
		traces = append(traces, e.s.traces...)
		slices.SortFunc(traces, func(a, b secret.Trace) int { return cmp.Compare(a.Digest, b.Digest) })
		e.s.traces = slices.Compact(traces)
		put(e.s, tracesKey, e.s.traces)
	}
}
