package result

// Training is the findings of train: one fit, on one chronological split.
//
// A loss is the cross-entropy in nats or, for a regression, the mean squared
// error of an outcome that is measured in standard deviations.
type Training struct {
	Format  int    `json:"format"`
	Command string `json:"command"`
	// Learning is that of the subject: after a search, the trial that did best on the validation rows.
	Learning
	Classes []string `json:"classes,omitempty"` // nil for a regression
	Split   Split    `json:"split"`
	// Models holds the subject and then its baselines, all on the same rows.
	Models    []Scored    `json:"models"`
	Diagnoses []Diagnosis `json:"diagnoses"`
	Search    []Variant   `json:"search,omitempty"`
	// An order book has these two. Its verdict is always [Untested].
	Book    *Book   `json:"book,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`

	Runs     int      `json:"runs"`   // distinct tries that the ledger counts, this one included
	Trials   int      `json:"trials"` // their trials
	Warnings []string `json:"warnings"`
	Data     Data     `json:"data"`
	Label    string   `json:"label,omitempty"` // the column, if the rows came ready-made
	Study    string   `json:"-"`               // as TOML
	Out      string   `json:"out,omitempty"`
	Repeat   string   `json:"repeat,omitempty"` // the command that makes this result again, from Out
	Network  *Network `json:"-"`
}

// Learning is what a model is made of, and how its training went.
type Learning struct {
	Kind     string   `json:"kind"`
	Inputs   []string `json:"inputs"`
	Params   int      `json:"params"`             // of one network
	Networks int      `json:"networks,omitempty"` // whose forecasts are averaged
	Layers   []Layer  `json:"layers"`
	// Epochs follows the first network. It is empty for a model that has none.
	Epochs []Epoch `json:"epochs"`
	Kept   int     `json:"kept_epoch,omitempty"`
	// Watched is the last share of the training rows, which chose when to stop.
	// The validation rows never do.
	Watched  float64    `json:"early_stopping_share,omitempty"`
	Extremes []Extremes `json:"summary,omitempty"`
	Dead     Number     `json:"dead_share"` // of the hidden units
}

// Layer is one matrix of a network's weights.
type Layer struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	Units  int    `json:"units"`
	Params int    `json:"params"`
}

// Epoch is a network as it stood after one pass over the training rows.
type Epoch struct {
	Number             int    `json:"epoch"`
	BatchLoss          Number `json:"batch_loss"` // during the pass, as the optimiser met it
	TrainingLoss       Number `json:"training_loss"`
	TrainingAccuracy   Number `json:"training_accuracy"`
	ValidationLoss     Number `json:"validation_loss"`
	ValidationAccuracy Number `json:"validation_accuracy"`
	ValidationSharpe   Number `json:"validation_sharpe"` // after costs; undefined without prices
	// Training is the cost of the pass, and Validation that of scoring the validation rows.
	Training   Usage `json:"training_usage"`
	Validation Usage `json:"validation_usage"`
}

// Usage is what a piece of work took.
type Usage struct {
	Seconds Number `json:"seconds"`
	CPU     Number `json:"cpu"`        // cores kept busy: 1 is all of one
	Memory  Number `json:"memory_mib"` // held at its end
}

// Extremes is the least and the most that a figure reached, with the first epochs to do so.
type Extremes struct {
	Name     string `json:"name"` // such as "validation_loss" or "training_cpu"
	Min      Number `json:"min"`
	MinEpoch int    `json:"min_epoch"`
	Max      Number `json:"max"`
	MaxEpoch int    `json:"max_epoch"`
}

// Split says which rows taught and which tested.
type Split struct {
	Training   Part `json:"training"`
	Validation Part `json:"validation"`
	Purged     int  `json:"purged_rows"` // left out between the two
}

// Part is one side of a split.
type Part struct {
	Rows int    `json:"rows"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Scored is how one model did.
type Scored struct {
	Name       string  `json:"name"`
	Params     int     `json:"params"`
	Training   Figures `json:"training"`
	Validation Figures `json:"validation"`
	Sharpe     Number  `json:"validation_sharpe"` // after costs; undefined without prices

	Intervals *Intervals `json:"intervals,omitempty"` // on an order book
}

// Figures measure predictions on some rows.
type Figures struct {
	Loss Number `json:"loss"`
	// Gain is the share of the base rate's loss that the model saves, with its
	// 95% interval. The base rate is the training rows' class shares, or their mean.
	Gain     Estimate `json:"gain"`
	Accuracy Number   `json:"accuracy"` // for a regression, of the sign
	MacroF1  Number   `json:"macro_f1"` // undefined for a regression
	// Confusion counts rows by their class and then by the one predicted.
	Confusion [][]int `json:"confusion,omitempty"`
}

// Variant is one trial of a search.
type Variant struct {
	Scored
	Kept      int      `json:"kept_epoch,omitempty"`
	Diagnoses []string `json:"diagnoses"` // their codes
}

// Diagnosis is something that went wrong in a fit.
type Diagnosis struct {
	Code    string   `json:"code"`
	Finding string   `json:"finding"`
	Advice  string   `json:"advice"`
	Inputs  []string `json:"inputs,omitempty"` // those at fault
}

// The codes of diagnoses.
const (
	Diverged    = "diverged"
	BaseRate    = "base_rate"
	OneClass    = "one_class"
	DeadUnits   = "dead_units"
	Overfitting = "overfitting"
	PriceLevels = "price_levels"
	Duplicates  = "duplicate_inputs"
	Constants   = "constant_inputs"
)

// Trained is how the ledger lists a train, which gives no verdict.
const Trained = "trained"
