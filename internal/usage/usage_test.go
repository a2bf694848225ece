package usage_test

import (
	"runtime"
	"testing"

	"github.com/assay/assay/internal/usage"
)

func TestMeterSeesHeldMemory(t *testing.T) {
	meter := usage.Meter()
	held := make([]byte, 64<<20)
	if u := meter(); u.Memory < 64 || u.Seconds < 0 {
		t.Errorf("holding 64 MiB, the usage is %+v", u)
	}
	runtime.KeepAlive(held)
}
