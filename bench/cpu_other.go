//go:build !unix

package main

// cpuSeconds is not measured where the peers do not run.
func cpuSeconds() float64 { return 0 }
