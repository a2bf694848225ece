package assay_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/study"
)

func TestAnInterruptedRunCountsAndResumes(t *testing.T) {
	settings := synth.Defaults()
	settings.Years = 4
	bars, _ := synth.Market(settings)
	s := study.Default()
	s.Model.Kind = "ridge"
	want, err := assay.Run(t.Context(), s, assay.Options{Frame: bars, Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	o := assay.Options{Frame: bars, Home: t.TempDir(), Threads: 1, Progress: func(stage string, done, _ int) {
		if stage == "Surrogates" && done == 5 {
			interrupt()
		}
	}}
	if _, err := assay.Run(ctx, s, o); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	l, err := ledger.Open(t.Context(), o.Home)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	if stored, err := l.Get(t.Context(), 1); err != nil || stored.Summary != nil || len(stored.Draws) != 5 {
		t.Fatalf("the ledger holds %d draws; %v", len(stored.Draws), err)
	}
	o.Progress = nil
	if got, err := assay.Run(t.Context(), s, o); err != nil || got.Runs != 1 || !reflect.DeepEqual(got.Judgement, want.Judgement) {
		t.Errorf("resumed as %+v; %v", got, err)
	}
}
