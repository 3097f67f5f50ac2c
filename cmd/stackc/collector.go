package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A run is short and much of what it allocates stays in use, so collecting a
// small heap at the usual rate finds little. A large one is not worth the memory.
const (
	smallHeap                  = 48 << 20
	smallPercent, usualPercent = 300, 100
)

// paceCollector collects seldom until the heap is large. It looks again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); live[0].Value.Uint64() > smallHeap {
		debug.SetGCPercent(usualPercent)
		return
	}
	debug.SetGCPercent(smallPercent)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
