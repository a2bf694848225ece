package result

// Signal is what a model wants of one symbol.
type Signal struct {
	Symbol string `json:"symbol"`
	Time   string `json:"time"` // of the bar at whose close it was decided
	Score  Number `json:"score"`
	Weight Number `json:"weight"` // the target, as a share of the account
}

// Fitted describes a model.
type Fitted struct {
	Kind        string `json:"kind"`
	TrainedFrom string `json:"trained_from"`
	TrainedTo   string `json:"trained_to"`
}

// Prediction is the findings of predict.
type Prediction struct {
	Format   int      `json:"format"`
	Command  string   `json:"command"`
	Verdict  Verdict  `json:"verdict"` // that the study earned
	Model    Fitted   `json:"model"`
	Signals  []Signal `json:"signals"`
	Warnings []string `json:"warnings"`
}
