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

// Spare returns the bytes that the heap may still grow by.
func Spare() float64 { return max(Available().Bytes-float64(liveBytes()), 0) }

// Check refuses a job that needs more than is available.
func Check(job string, bytes float64, advice string) error {
	if limit := Available(); bytes > limit.Bytes {
		return fmt.Errorf("%s needs about %s of memory, and %s; %s", job, Format(bytes), limit, advice)
	}
	return nil
}

func liveBytes() uint64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64()
}

var fixedLimits = sync.OnceValue(func() (limits []Limit) {
	// Either fails where the system has no such limit.
	if bytes, err := memlimit.FromSystem(); err == nil {
		limits = append(limits, Limit{float64(bytes), "this machine's memory"})
	}
	if bytes, err := memlimit.FromCgroup(); err == nil {
		limits = append(limits, Limit{float64(bytes), "this container's memory limit"})
	}
	return append(limits, ulimits()...)
})

// Pace keeps garbage near a fixed size, whatever the heap's, unless GOGC is set.
// A large heap here is columns of numbers, which cost nothing to scan.
func Pace() {
	const slack, leastPercent, mostPercent = 40 << 20, 5, 800
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(int(min(max(100*slack/(liveBytes()+1), leastPercent), mostPercent)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{}) // after the next collection
}
