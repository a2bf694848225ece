//go:build unix

package usage

import (
	"syscall"
	"time"
)

// cpuTime returns the user and system time that this process has used.
func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on a bad argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
