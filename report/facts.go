package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// fact is one diagnostic: its figure, what to hold that against, and what it means.
type fact struct{ Label, Figure, Beside, Meaning string }

// topic is the facts that bear on one question.
type topic struct {
	Question string
	Facts    []fact
}

// add notes a fact unless its figure is undefined.
func (t *topic) add(label, figure, beside, meaning string) {
	if !strings.Contains(figure, undefined) {
		t.Facts = append(t.Facts, fact{label, figure, beside, meaning})
	}
}

// diagnose returns the diagnostics that r holds. None of them gates the verdict.
func diagnose(r *result.Result) []topic {
	first, given := luck(r), reasons(r)
	for _, why := range []reason{smallestReason(r), marginReason(r)} {
		if why.Label != "" && !slices.Contains(given, why) {
			first.add(why.Label, why.Figure, "", why.Text)
		}
	}
	return slices.DeleteFunc([]topic{first, learning(r), payoff(r)}, func(t topic) bool { return len(t.Facts) == 0 })
}

// requested returns the diagnostics that r holds only because a key or a flag asked for them.
func requested(r *result.Result) []topic {
	var t topic
	if t.addPaths(r.Paths); r.Diagnostics != nil {
		t.addFactors(r.Diagnostics.Factors)
	}
	return []topic{t}
}

func luck(r *result.Result) topic {
	t := topic{Question: "Could the Sharpe ratio be luck?"}
	if len(r.Strategies) > 0 {
		subject, side := r.Strategies[0], "needs"
		if subject.DSR > result.DeflatedMark {
			side = "clears"
		}
		t.add("Chance Sharpe > 0 (PSR)", Probability(subject.PSR), "",
			"The chance that the true Sharpe ratio is above 0. A rising market alone can make this high.")
		t.add("Deflated Sharpe (DSR)", Probability(subject.DSR), fmt.Sprint(side, " ", result.DeflatedMark),
			"The same chance, with the bar raised to what the luckiest of all your trials would reach.")
	}
	if d := r.Diagnostics; d != nil {
		if r.Trials > 1 {
			t.add("Best Sharpe by luck", Ratio(d.ExpectedBest), "in "+phrase.Plural(r.Trials, "trial"),
				"What the best of that many tries would show if none had any skill.")
		}
		if d.EffectiveTrials > 1 {
			t.add("Distinct trials", fixed(d.EffectiveTrials, 1), "", "Trials that move together count as fewer.")
		}
		t.add("Track record needed", years(d.MinTrackRecord), "has "+fixed(result.Number(r.Data.ScoredYears), 1),
			"How long it takes to tell a Sharpe ratio of this size from 0.")
	}
	t.add("Overfit chance (PBO)", Probability(r.PBO), "coin toss: 0.5",
		"How often the best trial on half of the dates falls to the bottom half on the rest.")
	return t
}

func learning(r *result.Result) topic {
	t := topic{Question: "Did the model learn anything?"}
	if r.Diagnostics != nil && r.Diagnostics.Forecast != nil {
		f := r.Diagnostics.Forecast
		t.add("Forecast IC", correlation(f.IC), tValue(f.ICT),
			"The correlation of forecasts with what came next. If t is between -2 and 2, it could be noise.")
		t.add("Rank IC", correlation(f.RankIC), tValue(f.RankICT), "The same on ranks, so that a few wild bars cannot carry it.")
		if f.Across {
			t.add("ICIR", correlation(f.ICIR), "rank: "+correlation(f.RankICIR),
				"The mean of each date's IC over their standard deviation: how steady the skill is.")
		}
		if f.Rows > 0 {
			rows := phrase.Count(f.ByLabel)
			if 0 < f.ByWindow && f.ByWindow < f.ByLabel {
				rows = phrase.Count(f.ByWindow) + " to " + rows
			}
			t.add("Effective rows", rows, phrase.Plural(f.Params, "parameter"), fmt.Sprintf(
				"What the %s of training are worth, since neighbours overlap. With few for each parameter, a model learns noise.",
				phrase.Plural(f.Rows, "row")))
		}
		t.add("Effective test bars", whole(f.Scored), "", "How many independent bars the test period is worth.")
	}
	t.addPaths(r.Paths)
	return t
}

func payoff(r *result.Result) topic {
	t := topic{Question: "Where did the return come from?"}
	d := r.Diagnostics
	if d == nil {
		return t
	}
	if cost := costReason(r); cost.Label != "" && !slices.Contains(reasons(r), cost) {
		t.add(cost.Label, cost.Figure, "pays "+brief(r.Costs.BPS), cost.Text)
	}
	if r.Panel != nil && len(r.Strategies) > 0 && r.Strategies[0].Trading != nil {
		t.add("Turnover a year", tenths(r.Strategies[0].Turnover)+"×", "", "How many times the whole account is traded.")
	}
	if e := d.Market; e != nil {
		t.add("Alpha a year", gain(e.Alpha), tValue(e.AlphaT), "The return that buying and holding does not explain.")
		for _, b := range e.Betas {
			t.add("Beta to the market", Ratio(b.Value), tValue(b.T), "How much it moves with buying and holding: 1 is in step, 0 not at all.")
		}
	}
	t.addFactors(d.Factors)
	return t
}

func (t *topic) addPaths(p *result.Paths) {
	if p != nil {
		sharpe, timing := spanOf(p.Sharpes...), spanOf(p.TimingRatios...)
		t.add("CPCV Sharpe", sharpe.text(), phrase.Plural(len(p.Sharpes), "path"), fmt.Sprintf(
			"The worst and the best history from %s of the dates into training and test.", phrase.Plural(p.Splits, "split")))
		t.add("CPCV timing", timing.text(), "", "The same for the timing ratio. A wide range means that the split matters.")
	}
}

func (t *topic) addFactors(e *result.Exposure) {
	if e != nil {
		t.add("Alpha after factors", gain(e.Alpha), tValue(e.AlphaT), fmt.Sprintf(
			"The yearly return that your factors do not explain. They account for %s of its moves over %s.",
			percent(e.RSquared), phrase.Plural(e.Bars, "bar")))
		for _, b := range e.Betas {
			t.add("Beta to "+b.Name, Ratio(b.Value), tValue(b.T), "")
		}
	}
}

func tValue(t result.Number) string {
	if !t.Defined() {
		return ""
	}
	return "t = " + fixed(t, 1)
}
