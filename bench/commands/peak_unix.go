//go:build unix

package commands

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes returns the most memory that a process had. Linux starts the count
// from the parent's, so this one must stay small.
func peakBytes(p *os.ProcessState) float64 {
	peak := float64(p.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
