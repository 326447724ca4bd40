package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets a heap of some live bytes grow by 12 MiB or a tenth, whichever is more, and looks again after each
// collection. At Go's own pace a short command collects for nothing, and a large ledger takes twice its size in memory.
func paceCollector(live uint64) {
	const room, smallest = 12 << 20, 4 << 20 // Go counts a smaller heap as this one
	debug.SetGCPercent(int(max(10, 100*room/max(live, smallest))))
	runtime.AddCleanup(new([16]int), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		paceCollector(heap[0].Value.Uint64())
	}, struct{}{})
}
