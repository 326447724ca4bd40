package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector says how far a heap of some live bytes may grow, and looks again after each collection.
// At Go's own pace a short command collects for nothing, and a large ledger takes twice its size in memory.
func paceCollector(live uint64) {
	const small, large = 4 << 20, 64 << 20 // Go counts a heap under 4 MiB as one of that size
	percent := 6
	if live < large {
		percent = int(100 * (16 << 20) / max(live, small))
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([16]int), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		paceCollector(heap[0].Value.Uint64())
	}, struct{}{})
}

// growStack enlarges the stack once, while it is shallow. Growing it step by step from deep calls adds 2% to a short command.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}
