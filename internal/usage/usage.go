// Package usage measures what this process takes of the machine.
package usage

import (
	"runtime/metrics"
	"time"

	"github.com/assay/assay/result"
)

// Meter returns a function that reports the usage since it was last called.
func Meter() func() result.Usage {
	began, spent := time.Now(), cpuTime()
	return func() result.Usage {
		now, total := time.Now(), cpuTime()
		wall, cpu := now.Sub(began), total-spent
		began, spent = now, total
		return result.Usage{Seconds: result.Number(wall.Seconds()), CPU: result.Number(cpu.Seconds() / wall.Seconds()), Memory: memory()}
	}
}

// memory returns the MiB that the runtime has taken from the system and not given back.
func memory() result.Number {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return result.Number(samples[0].Value.Uint64()-samples[1].Value.Uint64()) / (1 << 20)
}
