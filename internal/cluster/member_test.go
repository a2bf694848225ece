package cluster

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestAReleaseIsOneBuildWhereverItWasCompiled(t *testing.T) {
	release := func(version, key, value string) string {
		build, err := buildOf(&debug.BuildInfo{
			Main: debug.Module{Version: version, Sum: "h1:" + version}, Settings: []debug.BuildSetting{{Key: key, Value: value}},
		})
		if err != nil || !strings.HasPrefix(build, version+"-") {
			t.Fatal(build, err)
		}
		return build
	}
	if release("v1.0.0", "GOOS", "linux") != release("v1.0.0", "GOOS", "windows") {
		t.Error("the system makes another build")
	}
	if release("v1.0.0", "GOAMD64", "v1") == release("v1.0.0", "GOAMD64", "v3") {
		t.Error("a compiler that fuses multiplications makes the same build")
	}
	if build, _ := buildOf(&debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}); !strings.HasPrefix(build, "dev-") {
		t.Errorf("a build from a checkout is %s", build)
	}
}
