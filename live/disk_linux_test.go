package live_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/assay/assay"
)

// The disk fills at each of many sizes, by a limit on the size of files. That
// holds for a whole process, so the test runs in one of its own.
func TestAFullDiskLosesAndDoublesNothing(t *testing.T) {
	if os.Getenv("ASSAY_TEST_CHILD") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "ASSAY_TEST_CHILD=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	f := generated(316, 3, strongEdge)
	calm := newDesk(t, small()).start(f.Head(300), assay.Paper{Limits: loose})
	calm.follow(f, 300, 316)

	d := newDesk(t, small()).start(f.Head(300), assay.Paper{Limits: loose})
	var roomy syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	failures := 0
	for bar := 300; bar < 316; bar++ {
		d.publish(f.Head(bar + 1))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(bar-300) * 4700, Max: roomy.Max}))
		_, err := d.Step(t.Context())
		_ = d.Close() // which cannot merge the log either
		if check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy)); err != nil {
			failures++
		}
		d.Account = d.open()
		must(d.Step(t.Context()))
		check(t, d.Close()) // so that the next starts with an empty log
		d.Account = d.open()
	}
	if failures < 4 || contents(t, d.env.Home, "test") != contents(t, calm.env.Home, "test") {
		t.Errorf("after %d failed steps the accounts differ", failures)
	}
}
