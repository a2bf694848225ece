// Package nn trains small neural networks quickly. It knows nothing of markets.
//
// A [Spec] describes a network. Its weights are a plain []float32 that belongs
// to the caller: the row-major matrices of [Spec.Layers], one after another. A
// [Network] is the working memory in which any such weights are trained or
// run, on a [Table] of examples. It serves one caller at a time.
//
// Layers are composed of the operations of a device, and never touch its memory.
//
// On one build and kind of processor, the same weights, examples and options
// give the same result to the bit at any thread count, and an example's output
// does not depend on the other examples in its table.
package nn
