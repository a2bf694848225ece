// Package model defines what every learner takes and gives.
//
// A [Dataset] is a view: its slices are shared and never written to. A
// [Learner] holds only settings. Fit returns a new [Model], which owns every
// transform that was fitted on the training rows, so nothing learned in one
// fold reaches another.
package model

import "context"

// Learner fits models. It is safe for concurrent use.
type Learner interface {
	// Fit learns from the rows of train, all of which have finite features and
	// a label. The same rows and seed give the same model.
	Fit(ctx context.Context, train Dataset, seed uint64) (Model, error)
}

// MissingLearner is a learner that, like its models, takes a feature that is
// NaN to be missing, and so can be given rows that others cannot.
type MissingLearner interface {
	Learner
	// TakesMissing does nothing but mark the learner.
	TakesMissing()
}

// Model is a fitted learner: plain data that survives encoding/json, and safe
// for concurrent use.
type Model interface {
	// Predict scores each row of the view. It reads no label, and a row's
	// prediction does not depend on which other rows are in the view.
	Predict(rows Dataset) Prediction
	// Params returns the number of fitted parameters.
	Params() int
}

// Shaped is a model that can be checked against its study once it is read from a file.
type Shaped interface {
	// Shape says what the model takes and gives. The error is about weights that
	// do not fit one another or, if the model does not record its own, that many features.
	Shape(features int) (Shape, error)
}

// Shape is what a model takes and gives.
type Shape struct {
	Features int
	Window   int // rows in each forecast; 1 unless it reads a sequence
	Classes  int // 0 unless it classifies
}

// Prediction holds one entry for each row of a view, in the view's order.
type Prediction struct {
	// Score is the expected outcome less the mean outcome of the training
	// rows, in the units of [Dataset.Outcome].
	Score []float32
	// Probability is row-major, one for each class; nil unless the model classifies.
	Probability []float32
}
