package usage

import (
	"syscall"
	"time"
)

// cpuTime returns the user and system time that this process has used.
func cpuTime() time.Duration {
	var created, exited, system, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // neither fails for a process's own handle
	_ = syscall.GetProcessTimes(process, &created, &exited, &system, &user)
	length := func(t syscall.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
	}
	return length(system) + length(user)
}
