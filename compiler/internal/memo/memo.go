// Package memo shares work between the checks of one run.
package memo

import "sync"

// Map works out the value of each key once. Only callers that want the same key
// wait for each other. The zero Map is ready for use.
type Map[V any] struct{ values sync.Map }

// Get returns what compute gave for key the first time.
func (m *Map[V]) Get(key string, compute func() V) V {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
