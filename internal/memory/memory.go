// Package memory knows how much the process may use, and keeps garbage from doubling it.
package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is a cap on the process's memory.
type Limit struct {
	Bytes  float64
	Source string // what sets it
}

func (l Limit) String() string { return l.Source + " is " + Format(l.Bytes) }

// Format writes a count of bytes for people.
func Format(bytes float64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.0f MiB", bytes/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", bytes/(1<<30))
}

// Available returns the lowest of the limits that apply.
func Available() Limit {
	lowest := Limit{float64(debug.SetMemoryLimit(-1)), "GOMEMLIMIT"}
	for _, l := range fixedLimits() {
		if l.Bytes < lowest.Bytes {
			lowest = l
		}
	}
	return lowest
}

var fixedLimits = sync.OnceValue(func() (limits []Limit) {
	// Either fails where the system has no such limit.
	if bytes, err := memlimit.FromSystem(); err == nil {
		limits = append(limits, Limit{float64(bytes), "this machine's memory"})
	}
	if bytes, err := memlimit.FromCgroup(); err == nil {
		limits = append(limits, Limit{float64(bytes), "this container's memory limit"})
	}
	return limits
})

// Pace keeps garbage near a fixed size, whatever the heap's, unless GOGC is set.
// A large heap here is columns of numbers, which cost nothing to scan.
func Pace() {
	const slack, leastPercent, mostPercent = 40 << 20, 5, 800
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*slack/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{}) // after the next collection
}
