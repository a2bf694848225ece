package kernel

import (
	"os"

	"github.com/assay/assay/internal/setting"
)

// pathVariable names the environment variable that forces a path, for timing.
const pathVariable = "ASSAY_SIMD"

// Paths returns a new device for each path that this processor and build can
// run, from the reference to the fastest.
func Paths() []Device {
	devices := []Device{&plain{newHost()}}
	for _, k := range supported() {
		devices = append(devices, &simd{host: newHost(), kernels: *k, woven: newMatrix(1, k.wovenRows()*shortBatch)})
	}
	return devices
}

// CPU returns a new device on the fastest path, or on the one that ASSAY_SIMD
// names. If that cannot run here, the error says so, and comes with the fastest.
func CPU() (Device, error) {
	devices, forced := Paths(), os.Getenv(pathVariable)
	fastest := devices[len(devices)-1]
	if forced == "" {
		return fastest, nil
	}
	var names []string
	for _, d := range devices {
		if d.Name() == forced {
			return d, nil
		}
		names = append(names, d.Name())
	}
	return fastest, setting.OneOf(pathVariable, forced, names...)
}
