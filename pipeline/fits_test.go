package pipeline_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
)

// elsewhere fits a series on a copy of the plan, and brings its models back as files.
func elsewhere(t *testing.T, p *pipeline.Plan) pipeline.Fitted {
	t.Helper()
	bars, _ := market.Decode(p.Frame.Encode())
	far, err := p.Subject().Plan(bars)
	if err != nil {
		t.Fatal(err)
	}
	return func(ctx context.Context, series int) []*pipeline.SavedModel {
		models, err := far.FitSeries(ctx, series, 1)
		for k := 0; err == nil && k < len(models); k++ {
			var file bytes.Buffer
			if err = models[k].Write(&file); err == nil {
				models[k], err = pipeline.ReadModel(&file)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		return models
	}
}

// spelled returns all of an outcome that its fits decide. Printed floats differ if their bits do.
func spelled(t *testing.T, out *pipeline.Outcome) string {
	t.Helper()
	text := bytes.NewBufferString(fmt.Sprint(out.Statistic, out.Trials, out.Windows))
	for _, s := range slices.Concat(out.Strategies, out.Paths) {
		fmt.Fprint(text, s.Name, s.Score, s.Returns)
	}
	if err := out.Model.Write(text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestFitsMadeElsewhereGiveTheSameOutcome(t *testing.T) {
	panel, words := savedBars(t), written(t, "words", 1).Head(700)
	for _, c := range []struct {
		bars *market.Frame
		keys []string
	}{
		{panel, []string{"search.model.kind=['mlp', 'gru', 'logistic']", "search.trade.gain=[2, 5]", "features.scale=rank"}},
		{panel, []string{"model.symbol_embedding=2", "label.kind=barrier", "split.kind=cpcv"}},
		{panel, []string{"model.kind=gbm", "label.kind=meta"}},
		{words, []string{"model.kind=ridge"}},
		{embedded(words), nil},
	} {
		p, want := run(t, c.bars, 1, append(c.keys, "model.epochs=2", "model.trees=5", "split.train=200", "split.test=250")...)
		fitted, asked := elsewhere(t, p), 0
		got, err := p.WithFitted(func(ctx context.Context, series int) []*pipeline.SavedModel {
			asked++
			return fitted(ctx, series)
		}).Run(t.Context(), 2, nil)
		if err != nil || asked != len(p.SeriesWork()) || spelled(t, got) != spelled(t, want) {
			t.Errorf("%v: another outcome, from %d series of %d; %v", c.keys, asked, len(p.SeriesWork()), err)
		}
	}
}

func TestAPlanTakesTheFitsThatItIsGivenAndMakesTheRest(t *testing.T) {
	f, keys := savedBars(t), []string{"model.epochs=2", "split.train=200", "split.test=100"}
	p, own := run(t, f, 1, keys...)
	reseeded, other := run(t, f, 1, append(keys, "seed=2")...)
	fitted := elsewhere(t, reseeded)
	got, err := p.WithFitted(func(ctx context.Context, series int) []*pipeline.SavedModel {
		if series == 1 {
			return fitted(ctx, 0)[1:] // a fold short
		} else if series > 1 {
			return nil
		}
		return fitted(ctx, series)
	}).Run(t.Context(), 1, nil)
	if err != nil || got.Statistic != other.Statistic || got.Statistic == own.Statistic {
		t.Fatalf("the models that it was given were not used; %v", err)
	}
	if !slices.Equal(got.Strategies[1].Returns, own.Strategies[1].Returns) {
		t.Error("the first baseline changed")
	}
	if _, err := p.FitSeries(t.Context(), len(p.SeriesWork()), 1); err == nil {
		t.Error("a series past the last was fitted")
	}
	if _, err := p.Subject().Plan(f.Surrogate(0)); err == nil {
		t.Error("the study was laid out on other bars")
	}
}
