package study_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/study"
)

func TestAbsurdNumbersAreRefusedByName(t *testing.T) {
	meant := map[string][]string{ // values that have a meaning and cost nothing
		"1000000000": {"seed", "model.learning_rate", "model.clip", "split.train", "split.test", "split.embargo", "trade.min_score",
			"book.examples", "verdict.declared", "hedge.spot"},
		"1000000000000000000": {"seed", "trade.min_score"},
		"-1":                  {"seed", "trade.min_score", "book.fee_bps"},
	}
	listing := study.Default()
	listing.Hedge.Steps++ // so that its keys are listed
	tried := 0
	for _, key := range listing.Keys() {
		if s := study.Default(); s.Set(key.Name+"=1") != nil || s.Set(key.Name+"=word") == nil {
			continue
		}
		for _, value := range []string{"1000000000", "1000000000000000000", "-1", "1e300", "nan", "inf", "-inf"} {
			s := study.Default()
			err := s.Set(key.Name + "=" + value)
			err = cmp.Or(err, s.Validate(), s.Hedge.Validate())
			if tried++; slices.Contains(meant[value], key.Name) {
				continue
			}
			if !errors.As(err, new(*setting.Error)) || !strings.Contains(err.Error(), key.Name) {
				t.Errorf("%s = %s: %v", key.Name, value, err)
			}
		}
	}
	if tried < 500 {
		t.Errorf("only %d values were tried", tried)
	}
}

func TestTOMLThatIsSlowToDecodeIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("a.", 100_000) + "a = 1":                         "limit is 16",
		"[" + strings.Repeat("a.", 100_000) + "a]":                      "limit is 16",
		"seed = " + strings.Repeat("[", 900) + strings.Repeat("]", 900): "limit is 16",
		strings.Repeat("[[search.variants]]\n", 20_001):                 "limit is 20000",
	} {
		if _, err := study.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: %v", text, err)
		}
	}
	s := study.Default()
	if err := s.Set("model.hidden=" + strings.Repeat("[", 20_000) + "a" + strings.Repeat("]", 20_000)); err == nil || len(err.Error()) > 400 {
		t.Errorf("err = %.500v", err)
	}
}
