package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The garbage that may gather between two collections is a fixed amount, or a share of what is live if that is more.
const (
	leastGarbageBytes   = 96 << 20
	leastGarbagePercent = 40
	// smallestHeapBytes is what the runtime takes for live when there is less.
	smallestHeapBytes = 4 << 20
)

// paceCollector stands in for a fixed GOGC, which cannot suit both ends. With the usual small heap the collector
// would run dozens of times a second under a crowd, and with thousands of sockets it would double their memory.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for last, tick := 0, time.Tick(200*time.Millisecond); ; {
		metrics.Read(live)
		// Setting it stops the world for a moment.
		if percent := garbagePercent(live[0].Value.Uint64() + live[1].Value.Uint64()); percent != last {
			debug.SetGCPercent(percent)
			last = percent
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func garbagePercent(liveBytes uint64) int {
	return max(leastGarbagePercent, int(100*leastGarbageBytes/max(liveBytes, smallestHeapBytes)))
}
