// Package pipeline runs one study on one market. It is the only place that
// wires the stages together, and it touches no file and no clock:
//
//	bars -> features, labels -> folds -> fit -> scores -> orders -> fills
//
// A [Plan] fixes, on the real market, all that must be the same on every
// surrogate: the trials, their features and the test dates. [Plan.Run] then
// gives the full outcome there, and a [Unit] reruns every trial on surrogates.
// Results depend on the study and the bars alone, never on the thread count.
package pipeline
