package result

// Model is a look inside the subject's fits. All but Losses and Network is
// measured on test bars, each by the model that traded it.
type Model struct {
	Importance []Importance `json:"importance,omitempty"` // the feature with the most sway first
	Sampled    int          `json:"importance_rows,omitempty"`
	Classes    *Classes     `json:"classes,omitempty"`
	Losses     []Losses     `json:"-"` // of each seed's network, in the last window
	Network    *Network     `json:"-"` // the first of those, if it is small and plain enough to draw
}

// Importance is what shuffling one feature among the test rows does to the scores.
type Importance struct {
	Feature string `json:"feature"`
	// Sway is the mean squared change of the scores over twice their variance:
	// 0 if the feature is ignored, and about 1 if nothing else is used.
	Sway   Number   `json:"sway"`
	ICLost Estimate `json:"ic_lost"` // the fall in the scores' correlation with outcomes
}

// Classes is how well a classifier called its classes.
type Classes struct {
	Names []string `json:"names"`
	// Confusion counts the rows of each true class by the class that was thought likeliest.
	Confusion   [][]int `json:"confusion"`
	Accuracy    Number  `json:"accuracy"`
	Majority    Number  `json:"majority_accuracy"` // of always calling the commonest class
	Calibration [][]Bin `json:"calibration"`       // for each class, from the lowest chances up
}

// Bin is some rows that were given much the same chance of a class.
type Bin struct {
	Said     Number `json:"said"`     // the mean chance
	Happened Number `json:"happened"` // the share that were of the class
	Rows     int    `json:"rows"`
}

// Losses is the course of one network's training, an entry an epoch.
type Losses struct {
	Training   []Number
	Validation []Number // undefined for an epoch that could not be kept
	Kept       int      // the epoch, from 1, whose weights were used
}

// Network is the weights of a multilayer perceptron, without its biases.
type Network struct {
	Inputs, Outputs []string
	Weights         [][][]Number // by layer, unit and input
}
