package assay

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/assay/assay/internal/labelled"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Columns say which column of a ready-made table is the label, and which others to leave out or trust.
type Columns = labelled.Columns

// TrainTable is [Train] on a ready-made table of features with a label column:
// the study's one file, split in order, or its two, to train on and to validate on.
func TrainTable(ctx context.Context, s study.Study, c Columns, o Options) (_ *result.Training, err error) {
	j, err := newJob(s, o)
	if err != nil {
		return nil, err
	}
	t, err := labelled.Read(ctx, s.Data.Settings, c)
	if err != nil {
		return nil, err
	}
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	defer j.close(&err)
	data := result.Data{Files: s.Data.Files, Notes: t.Notes}
	t, cut, err := j.unlockedRows(ctx, t, &data)
	if err != nil {
		return nil, err
	}
	suspects, err := t.Audit()
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory() // reading leaves the columns behind
	trained, err := t.Train(ctx, s, o.watch())
	if err != nil {
		return nil, err
	}
	scored := trained.Split.Validation
	data.Bars, data.From, data.To, data.ScoredFrom, data.ScoredTo = t.Len(), t.When(0), scored.To, scored.From, scored.To
	trained.Data, trained.Label, trained.Warnings = data, t.Label.Column, slices.Concat(t.Warnings, suspects, trained.Warnings)

	trained.Repeat = j.repeat("train", labelFlags(c)...)
	labels := hashOf(t.Outcome)
	run := j.trainTry(trained, hash(labels, hashOf(t.Matrix), t.Classes, trained.Split), filepath.Base(s.Data.Files[0]))
	if run.LastScored = t.Last(); j.market == nil {
		run.Settings = labels // with no series to know them by, tries on the same labels are pooled
	}
	return j.conclude(ctx, trained, run, cut)
}

// unlockedRows drops the holdout of a table that has prices, and says so in data.
func (j *job) unlockedRows(ctx context.Context, t *labelled.Table, data *result.Data) (_ *labelled.Table, cut ledger.Cut, err error) {
	if t.Prices == nil {
		data.Notes = append(data.Notes, "No rows are locked: only dates with a close column make a series that has a holdout.")
	}
	if t.Prices == nil || j.ledger == nil {
		return t, cut, nil
	}
	if j.market, err = j.ledger.Identify(ctx, t.Prices); err != nil {
		return nil, cut, err
	}
	if cut, err = j.market.Cut(ctx, j.study.Split.Holdout); err != nil || !cut.Locked {
		return t, cut, err
	}
	open := t.Before(cut.At, j.study.Label.Horizon)
	data.LockedFrom, data.LockedBars = t.Prices.Stamp.Format(cut.At), t.Len()-open.Len()
	if open.Len() == 0 || int(open.Bar[open.Rows[open.Len()-1]]) < t.Cut {
		return nil, cut, fmt.Errorf("the rows to validate on all lie in the holdout of %s, locked from %s; give earlier rows", cut.Symbol, data.LockedFrom)
	}
	return open, cut, nil
}

func hashOf(values []float32) string {
	h := sha256.New()
	for part := range slices.Chunk(values, 1<<14) {
		_ = binary.Write(h, binary.LittleEndian, part) // writing fixed-size values to a hash cannot fail
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
