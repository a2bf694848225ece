package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/result"
)

// Fit is all that is known of one training.
type Fit struct {
	result.Learning
	Model, Base  result.Scored
	Classes      []string
	LearningRate float64
}

// Diagnoses returns what went wrong, causes before their effects. A healthy fit has none.
func (f Fit) Diagnoses() []result.Diagnosis {
	return found(f.diverged(), f.deadUnits(), f.overfitting(), f.baseRate(), f.oneClass())
}

func found(candidates ...result.Diagnosis) []result.Diagnosis {
	return slices.DeleteFunc(candidates, func(d result.Diagnosis) bool { return d.Code == "" })
}

// diverged looks for a loss that climbed to above the base rate's. One that
// starts there and falls is merely young.
func (f Fit) diverged() result.Diagnosis {
	const climb, burst, fastRate = 1.1, 3, 0.02
	base, lowest := f.Base.Training.Loss, result.Number(math.Inf(1))
	for _, e := range f.Epochs {
		loss := e.TrainingLoss
		if f.LearningRate >= fastRate && e.BatchLoss > burst*base { // it may settle again within the epoch
			loss, lowest = e.BatchLoss, base
		}
		if loss > climb*max(base, lowest) {
			return result.Diagnosis{
				Code:    result.Diverged,
				Finding: fmt.Sprintf("The training loss rose to %.4f in epoch %d, well above the base rate's %.4f: the steps are too large.", loss, e.Number, base),
				Advice:  fmt.Sprintf("Lower model.learning_rate from %g to %.2g, or set model.clip = 1.", f.LearningRate, f.LearningRate/10),
			}
		}
		lowest = min(lowest, loss)
	}
	return result.Diagnosis{}
}

// deadUnits lets a network that has learned something idle more, since weight decay retires the units that it does not need.
func (f Fit) deadUnits() result.Diagnosis {
	limit := result.Number(0.5)
	if f.Model.Validation.Gain.Low > 0 {
		limit = 0.8
	}
	if !(f.Dead >= limit) {
		return result.Diagnosis{}
	}
	if f.Dead == 1 {
		return result.Diagnosis{
			Code:    result.DeadUnits,
			Finding: "No hidden unit has any effect: the network's output is all but the same on every row.",
			Advice:  "Weight decay flattens a network, large steps kill its units, and tiny ones leave it as it began. Lower model.l2, or change model.learning_rate.",
		}
	}
	return result.Diagnosis{
		Code:    result.DeadUnits,
		Finding: fmt.Sprintf("%.0f%% of the hidden units are dead: their output is the same on every row.", 100*f.Dead),
		Advice:  "Large steps kill units, and so does weight decay where there is nothing to learn. Lower model.learning_rate or model.l2, or use fewer units.",
	}
}

// overfitting looks for a gain that mostly vanishes on later rows, and for
// training that went on while the validation loss grew.
func (f Fit) overfitting() result.Diagnosis {
	const gap, relapse = 0.03, 0.05 // as shares of the base rate's loss
	d := result.Diagnosis{Code: result.Overfitting, Advice: "Use a smaller model, more model.l2 or model.dropout, or more rows."}
	if len(f.Epochs) > 0 && f.Watched == 0 {
		d.Advice += " model.patience = 10 stops early."
	}
	learned, held := f.Model.Training.Gain.Value, f.Model.Validation.Gain
	if learned > gap && learned-held.Value > gap && held.High < learned/2 {
		d.Finding = fmt.Sprintf("It has memorised the training rows: the loss is %.4f there and %.4f on the validation rows, where the base rate's is %.4f.",
			f.Model.Training.Loss, f.Model.Validation.Loss, f.Base.Validation.Loss)
		return d
	}
	for _, x := range f.Extremes {
		if x.Name != "validation_loss" || x.MinEpoch >= f.Kept {
			continue
		}
		best, kept := f.Epochs[x.MinEpoch-1], f.Epochs[f.Kept-1]
		if kept.TrainingLoss < best.TrainingLoss && kept.ValidationLoss-x.Min > relapse*f.Base.Validation.Loss {
			d.Finding = fmt.Sprintf("The validation loss rose from %.4f in epoch %d to %.4f in epoch %d, while the training loss fell.",
				x.Min, x.MinEpoch, kept.ValidationLoss, f.Kept)
			return d
		}
	}
	return result.Diagnosis{}
}

// baseRate speaks unless the validation loss is clearly below the base rate's.
func (f Fit) baseRate() result.Diagnosis {
	const least = 0.0005 // a steady gain that is smaller than this only reflects a drift in the base rate
	v := f.Model.Validation
	if !v.Loss.Defined() || v.Gain.Low > 0 && v.Gain.Value > least {
		return result.Diagnosis{}
	}
	relation, guess := "is, within noise, the base rate's", "the training rows' mean"
	if v.Gain.High < 0 {
		relation = "is worse than the base rate's"
	}
	if f.Classes != nil {
		guess = "only how common each class is"
	}
	d := result.Diagnosis{
		Code:    result.BaseRate,
		Finding: fmt.Sprintf("The validation loss, %.4f, %s %.4f, which comes of knowing %s.", v.Loss, relation, f.Base.Validation.Loss, guess),
		Advice:  "If the linear baseline does no better, more layers or epochs are unlikely to: change the inputs or the label.",
	}
	if f.Model.Training.Gain.Value < -0.01 && f.diverged().Code == "" && len(f.Epochs) > 0 {
		d.Advice = "It is behind on the training rows too, so it has not finished learning: raise model.epochs or model.learning_rate."
	}
	return d
}

// oneClass speaks if the other classes are predicted far more rarely than they occur.
func (f Fit) oneClass() result.Diagnosis {
	if f.Model.Validation.Confusion == nil {
		return result.Diagnosis{}
	}
	actual, predicted := margins(f.Model.Validation.Confusion)
	favourite, rows := slices.Index(predicted, slices.Max(predicted)), 0
	for _, n := range actual {
		rows += n
	}
	if 10*(rows-predicted[favourite]) >= rows-actual[favourite] {
		return result.Diagnosis{}
	}
	percent := func(n int) float64 { return 100 * float64(n) / float64(rows) }
	return result.Diagnosis{
		Code: result.OneClass,
		Finding: fmt.Sprintf("It predicts %q for %.1f%% of the validation rows, and %.1f%% of them are in that class.",
			f.Classes[favourite], percent(predicted[favourite]), percent(actual[favourite])),
		Advice: "Its accuracy is little more than that share. Judge it by the loss and macro-F1.",
	}
}
