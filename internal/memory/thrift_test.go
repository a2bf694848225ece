package memory_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/assay/assay/internal/memory"
)

func TestThriftFollowsTheHeapAndEnds(t *testing.T) {
	limit := func() int64 { return debug.SetMemoryLimit(-1) }
	before, stop := limit(), memory.Thrift()
	held := make([]byte, 256<<20)
	for tries := 0; limit() < 256<<20 || limit() > 400<<20; tries++ {
		if runtime.GC(); tries > 10_000 {
			t.Fatalf("holding 256 MiB, the limit stays at %d", limit())
		}
	}
	runtime.KeepAlive(held)
	if available := memory.Available(); available.Bytes == float64(limit()) {
		t.Errorf("its own limit is taken for the user's: %v", available)
	}
	if stop(); limit() != before {
		t.Errorf("the limit ended at %d, and began at %d", limit(), before)
	}
}
