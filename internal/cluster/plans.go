package cluster

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
)

// laidOut is a job that is ready to run.
type laidOut struct {
	job     job
	subject pipeline.Subject
	plan    *pipeline.Plan
	bytes   int // of its bars
}

// layOut returns a job's plan. The last few are kept, as far as memory is to spare, so that bars are fetched once.
func (w *workshop) layOut(ctx context.Context, wanted job) (j laidOut, err error) {
	const mostKept, spare = 4, 1.0 / 16
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.kept, func(k laidOut) bool { return k.job == wanted }); i >= 0 {
		j = w.kept[i]
		w.kept = slices.Insert(slices.Delete(w.kept, i, i+1), 0, j)
		return j, nil
	}
	held := 0
	for i, k := range w.kept {
		if held += k.bytes; i+1 == mostKept || float64(held) > spare*memory.Available().Bytes {
			w.kept = slices.Delete(w.kept, i, len(w.kept))
			break
		}
	}
	if j, err = w.fetch(ctx, wanted); err == nil {
		w.kept = slices.Insert(w.kept, 0, j)
	}
	return j, err
}

func (w *workshop) fetch(ctx context.Context, wanted job) (j laidOut, err error) {
	subject, err := w.store.Get(ctx, wanted.Subject)
	if err != nil {
		return j, err
	}
	if err := json.Unmarshal(subject, &j.subject); err != nil {
		return j, err
	}
	bars, err := w.store.Get(ctx, wanted.Bars)
	if err != nil {
		return j, err
	}
	j.job, j.bytes = wanted, len(bars)
	w.log.Info("fetched", "bars", wanted.Bars, "bytes", j.bytes)
	f, err := market.Decode(bars)
	if err != nil {
		return j, err
	}
	j.plan, err = j.subject.Plan(f)
	return j, err
}
