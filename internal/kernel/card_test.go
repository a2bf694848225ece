package kernel

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/kernel/gpu/gputest"
)

func TestAStoppedFitIsLeftAlone(t *testing.T) {
	gputest.Each(t, func(t *testing.T, card gpu.Card) {
		d := open(t, card, 3)
		defer d.Close()
		x := d.New(1, Lanes)
		d.Write(x.Columns(0, 1), []float32{1, 2, 3})
		d.SetFits([]Fit{{}, {Stopped: true}, {}})
		d.MulAdd(x, 10, x, nil, nil)
		d.SetFits(make([]Fit, 3))
		later := d.New(2, Lanes) // which moves the slabs
		d.MulAdd(later.Slice(1, 2), 1, x, nil, x)
		if got := cellsOf(d, later.Columns(0, 1)); !slices.Equal(got, []float32{0, 20, 0, 4, 0, 60}) {
			t.Errorf("the fits hold %v", got)
		}
	})
}

func TestLackOfMemoryGivesAnErrorAndNoNumber(t *testing.T) {
	card := gputest.Card(t)
	card.Memory = 1 << 20
	d := open(t, card, 100)
	defer d.Close()
	x := d.New(100, 10*Lanes)
	d.Softmax(x)
	if got := cellsOf(d, x.Slice(0, 1)); !errors.Is(d.Err(), gpu.ErrMemory) || !math.IsNaN(float64(got[0])) {
		t.Errorf("read %v, with the error %v", got[0], d.Err())
	}
}

func TestTheDriverReportsLackOfMemory(t *testing.T) {
	card := gputest.Card(t)
	queue, err := card.NewQueue()
	if err != nil {
		t.Fatal(err)
	}
	defer queue.Close()
	if _, err := queue.Alloc(math.MaxInt / 2); !errors.Is(err, gpu.ErrMemory) {
		t.Errorf("an absurd allocation gave %v", err)
	}
}
