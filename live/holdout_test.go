package live_test

import (
	"strings"
	"testing"

	"github.com/assay/assay"
)

func TestOnlyTheLastFewWeeksOfTheHoldoutAreFreeToTrade(t *testing.T) {
	f := generated(340, 1)
	for behind, spends := range map[int]bool{3: false, 17: false, 24: true} {
		d := newDesk(t, alwaysLong())
		d.publish(f) // which sets the day on which the account opens
		d.write(f.Head(340 - behind))
		p := must(assay.StartPaper(t.Context(), d.study, assay.Paper{Name: "test", Limits: loose, Env: d.env}, d.options()))
		d.write(f.Head(341 - behind))
		step := must(d.open().Step(t.Context()))
		warned, spent := strings.Contains(strings.Join(p.Warnings, " "), "will spend"), strings.Contains(strings.Join(step.Warnings, " "), "is spent")
		if step.Bars != 1 || warned != spends || spent != spends {
			t.Errorf("%d bars behind: start warned %q, and the step was %+v", behind, p.Warnings, step)
		}
	}
}
