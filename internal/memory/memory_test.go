package memory

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func TestPaceLeavesLittleRoomForGarbage(t *testing.T) {
	t.Setenv("GOGC", "")
	Pace()
	held := make([]byte, 256<<20)
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for tries := 0; tries == 0 || percent[0].Value.Uint64() > 20; tries++ {
		if runtime.GC(); tries > 10_000 {
			t.Fatalf("holding 256 MiB, the heap may grow by %d%%", percent[0].Value.Uint64())
		}
		metrics.Read(percent)
	}
	runtime.KeepAlive(held)
}
