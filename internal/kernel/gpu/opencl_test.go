//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package gpu

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// pocl lets these pass, but OpenCL C reserves them, and Apple's compiler holds to that.
func TestTheSourceUsesNoReservedName(t *testing.T) {
	reserved := regexp.MustCompile(`\b(quad\d*|half\d*|bool\d+|complex|imaginary|uniform|pipe|generic)\b`)
	if found := reserved.FindAllString(regexp.MustCompile(`//.*`).ReplaceAllString(source, ""), -1); found != nil {
		t.Errorf("kernels.cl uses %v", found)
	}
}

func TestACardWithItsOwnMemoryComesFirst(t *testing.T) {
	worstFirst := []Card{
		{Driver: "opencl", Memory: 64 << 30, Emulated: true, integrated: true},
		{Driver: "opencl", Memory: 32 << 30, integrated: true},
		{Driver: "opencl", Memory: 4 << 30},
		{Driver: "opencl", Memory: 8 << 30},
		{Driver: "cuda", Memory: 2 << 30},
	}
	for i, c := range worstFirst[1:] {
		if c.merit() <= worstFirst[i].merit() {
			t.Errorf("%+v is no better than %+v", c, worstFirst[i])
		}
	}
}

func TestALaunchThatWasCutShortFailsTheNextRead(t *testing.T) {
	cards, _ := Cards()
	at := slices.IndexFunc(cards, func(c Card) bool { return c.Driver == "opencl" })
	if at < 0 {
		t.Skip("needs an OpenCL device, such as pocl's")
	}
	q, err := cards[at].NewQueue()
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	b, err := q.Alloc(int(unsafe.Sizeof(Fit{})))
	if err != nil {
		t.Fatal(err)
	}
	defer q.Free(b)

	const failedEvent = -14
	wait := cl.waitForEvents
	defer func() { cl.waitForEvents = wait }()
	cl.waitForEvents = func(uint32, *uintptr) clStatus { return failedEvent }
	if err := q.Launch(&Launch{Fits: b, FitCount: 1, Groups: 1}); err != nil {
		t.Fatal(err)
	}
	if err := q.Read(make([]byte, 4), b, 0); !strings.Contains(fmt.Sprint(err), "-14") {
		t.Errorf("the read gave %v", err)
	}
}
