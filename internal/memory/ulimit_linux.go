package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// ulimits returns what the process's own caps leave of the memory that it has not yet mapped.
func ulimits() (limits []Limit) {
	var all, data, other float64 // in pages
	sizes, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(sizes), &all, &other, &other, &other, &other, &data) // unknown sizes count as 0
	page := float64(os.Getpagesize())
	add := func(resource int, taken float64, source string) {
		var set syscall.Rlimit
		if syscall.Getrlimit(resource, &set) == nil && set.Cur < math.MaxInt64 {
			limits = append(limits, Limit{max(float64(set.Cur)-taken, 0), source})
		}
	}
	const arenas = 128 << 20 // the heap takes addresses in large, aligned steps
	add(syscall.RLIMIT_AS, all*page+arenas, "what ulimit -v leaves")
	add(syscall.RLIMIT_DATA, data*page, "what ulimit -d leaves")
	return limits
}
