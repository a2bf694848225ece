// Package nn trains small neural networks quickly. It knows nothing of markets.
//
// An [Spec] describes a network. Its weights are a plain []float32 that belongs
// to the caller: layer after layer, unit after unit, each unit's input weights
// and then its bias. A [Network] is the working memory in which any such
// weights are trained or run, on a [Table] of examples. It serves one
// goroutine, and allocates nothing from step to step.
//
// On one build and kind of processor, the same weights, examples and options
// give the same result to the bit, and an example's output does not depend on
// the other examples in its table.
package nn
