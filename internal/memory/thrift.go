package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// setAside is the user's limit while Thrift has put its own in its place.
var setAside atomic.Pointer[int64]

func userLimit() int64 {
	if limit := setAside.Load(); limit != nil {
		return *limit
	}
	return debug.SetMemoryLimit(-1)
}

// Thrift keeps the process little larger than its live heap, until stop is
// called. It is stricter than [Pace], and also has freed pages returned at once.
func Thrift() (stop func()) {
	const leastRoom = 56 << 20 // for garbage and the runtime itself
	var (
		mu      sync.Mutex
		stopped bool
		adjust  func(struct{})
	)
	usual := userLimit()
	setAside.Store(&usual)
	adjust = func(struct{}) {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(samples)
		live := int64(samples[0].Value.Uint64())
		debug.SetMemoryLimit(min(live+max(live/8, leastRoom), usual))
		runtime.AddCleanup(new(*int), adjust, struct{}{}) // so again after the next collection
	}
	adjust(struct{}{})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		debug.SetMemoryLimit(usual)
		setAside.Store(nil)
	}
}
