package cli_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
)

func TestDevicesAreListedWithOrWithoutADriver(t *testing.T) {
	text, _ := exits(t, 0, "devices --json")
	var list struct {
		CPU    struct{ Kernels string }
		GPUs   []gpu.Card
		Absent []string
	}
	if err := json.Unmarshal([]byte(text), &list); err != nil || list.CPU.Kernels == "" || len(list.GPUs)+len(list.Absent) == 0 {
		t.Errorf("%v in %s", err, text)
	}
	text, _ = exits(t, 0, "devices")
	mentions(t, text, list.CPU.Kernels)
	_, errs := exits(t, 2, "devices --device tpu")
	mentions(t, errs, "--device", "auto")
	if len(list.GPUs) == 0 {
		_, errs = exits(t, 1, "demo --device gpu")
		mentions(t, errs, "no GPU was found", list.Absent[0])
	}
}

func TestAStudyRunsUnchangedOnTheGPU(t *testing.T) {
	card := gputest.Card(t)
	fresh(t)
	exits(t, 0, "synth --years 5 -o bars.csv")
	const study = "run bars.csv --set verdict.surrogates=5 --set model.epochs=4 --set model.seeds=2"
	for _, model := range []string{"", " --set model.kind=gru --set model.hidden=[4] --set model.window=4"} {
		t.Setenv("ASSAY_HOME", t.TempDir())
		want := resultOf(t, study+model)
		t.Setenv("ASSAY_HOME", t.TempDir())
		got := resultOf(t, study+model+" --device gpu")
		if math.Abs(float64(got.Strategies[0].IC-want.Strategies[0].IC)) > 1e-3 || got.PValue != want.PValue || got.Surrogates != 5 {
			t.Errorf("%s: the GPU gives an IC of %v and p of %v, and the CPU %v and %v", model, got.Strategies[0].IC, got.PValue, want.Strategies[0].IC, want.PValue)
		}
	}
	_, errs := exits(t, 0, "train bars.csv --set model.epochs=2 --device gpu")
	mentions(t, errs, "trained on "+card.Name)
	_, errs = exits(t, 0, "train bars.csv --set model.epochs=2 --device auto")
	mentions(t, errs, "on the CPU")
	t.Setenv(gpu.ChoiceVariable, "99")
	_, errs = exits(t, 2, "train bars.csv --device gpu")
	mentions(t, errs, "assay devices")
}

func TestARerunOnTheGPUIsAnotherTry(t *testing.T) {
	gputest.Card(t)
	fresh(t)
	exits(t, 0, "synth --years 5 -o bars.csv")
	const study = " bars.csv --set verdict.surrogates=0 --set model.epochs=2 --set model.seeds=1 --device "
	for _, c := range []struct {
		command, device string
		runs            int
	}{{"run", "cpu", 1}, {"run", "auto", 1}, {"run", "gpu", 2}, {"run", "gpu", 2}, {"train", "cpu", 3}, {"train", "gpu", 4}} {
		text, _ := exits(t, 0, c.command+study+c.device+" --json")
		var got struct{ Runs int }
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Runs != c.runs {
			t.Errorf("after %s on %s the ledger counts %d runs, want %d: %v", c.command, c.device, got.Runs, c.runs, err)
		}
	}
}
