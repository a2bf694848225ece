//go:build !nogpu && linux && (amd64 || arm64)

package gpu

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unsafe"
)

var update = flag.Bool("update", false, "compile kernels.cl to the PTX files again")

// forms has the options of each PTX file. Pascal is the oldest card that is served.
var forms = map[string][]string{
	"kernels.ptx":  {"--gpu-architecture=compute_60"},
	"resident.ptx": {"--gpu-architecture=compute_60", "-DRESIDENT"},
}

func stamp() string {
	return fmt.Sprintf("// Code generated from kernels.cl, whose SHA-256 is %x. DO NOT EDIT.\n", sha256.Sum256([]byte(source)))
}

func TestNVRTCGivesThePTX(t *testing.T) {
	library := os.Getenv("ASSAY_TEST_NVRTC")
	if library == "" {
		t.Skip("needs NVRTC 12.2: set ASSAY_TEST_NVRTC to the path of libnvrtc.so.12")
	}
	for file, options := range forms {
		ptx := stamp() + compile(t, library, options)
		if *update {
			if err := os.WriteFile(file, []byte(ptx), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if held, err := os.ReadFile(file); err != nil || string(held) != ptx {
			t.Errorf("%s is not what NVRTC gives (%v); run this test with -update", file, err)
		}
	}
}

func compile(t *testing.T, library string, options []string) string {
	t.Helper()
	var (
		create           func(program *uintptr, source, name string, headers int32, texts, names uintptr) int32
		compile          func(program uintptr, count int32, options **byte) int32
		logSize, ptxSize func(program uintptr, size *uintptr) int32
		log, ptx         func(program uintptr, text *byte) int32
		program          uintptr
		arguments        []*byte
	)
	if err := load(map[string]string{"linux": library}, map[string]any{
		"nvrtcCreateProgram": &create, "nvrtcCompileProgram": &compile, "nvrtcGetProgramLogSize": &logSize,
		"nvrtcGetProgramLog": &log, "nvrtcGetPTXSize": &ptxSize, "nvrtcGetPTX": &ptx,
	}); err != nil {
		t.Fatal(err)
	}
	fetch := func(size func(uintptr, *uintptr) int32, get func(uintptr, *byte) int32) string {
		var length uintptr
		size(program, &length)
		text := make([]byte, length+1)
		get(program, &text[0])
		return cString(text)
	}
	for _, option := range options {
		arguments = append(arguments, unsafe.StringData(option+"\x00"))
	}
	create(&program, source, "kernels.cl", 0, 0, 0)
	if status := compile(program, int32(len(arguments)), &arguments[0]); status != 0 || fetch(logSize, log) != "" {
		t.Fatalf("NVRTC's status is %d: %s", status, fetch(logSize, log))
	}
	return fetch(ptxSize, ptx) + "\n"
}

// A driver refuses PTX of a later version than its own, and CUDA 13.0's is 9.0.
func TestPTXIsCurrentAndOldEnough(t *testing.T) {
	for _, ptx := range []string{spreadPTX, residentPTX} {
		if !*update && (!strings.HasPrefix(ptx, stamp()) || !strings.Contains(ptx, "\n.version 8.2\n")) {
			t.Error("the PTX is not of this source, or not of version 8.2; run TestNVRTCGivesThePTX with -update")
		}
	}
}

// ptxas is the compiler that a driver of its release runs when it loads PTX.
func TestPTXAssemblesWithoutSpills(t *testing.T) {
	ptxas := os.Getenv("ASSAY_TEST_PTXAS")
	if ptxas == "" {
		t.Skip("needs CUDA 13.0's ptxas: set ASSAY_TEST_PTXAS to its path")
	}
	for file := range forms {
		for _, card := range []string{"sm_75", "sm_90", "sm_120"} {
			out, err := exec.CommandContext(t.Context(), ptxas, "-v", "-arch", card, "-o", filepath.Join(t.TempDir(), "cubin"), file).CombinedOutput()
			if err != nil || !strings.Contains(string(out), " 0 bytes stack frame, 0 bytes spill stores") {
				t.Errorf("%s for %s: %v\n%s", file, card, err, out)
			}
			t.Logf("%s for %s: %s", file, card, regexp.MustCompile(`Used \d+ registers`).Find(out))
		}
	}
}
