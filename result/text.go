package result

// Text is what a study's text added to it.
type Text struct {
	Items   int    `json:"items"`   // that the run could see, without duplicates
	Covered Number `json:"covered"` // the share of the tested bars that brought one
	// Margin is the subject's Sharpe ratio less that of the same study without the text.
	Margin Estimate `json:"margin"`
	Words  bool     `json:"words"` // it had some, and not only vectors
	// Terms are those that the last text network leaned on most.
	Terms []Term `json:"terms"`
}

// Term is a word or a pair of words, and the move that a text network expects
// after it, in standard deviations. It was fitted, not tested.
type Term struct {
	Text  string `json:"term"`
	Score Number `json:"score"`
}
