// Package tree is the gradient-boosted trees learner.
//
// A fit sorts each feature into at most 255 bins, once. Each tree then grows
// best-first: it sums the rows' gradients and hessians by bin, and splits the
// leaf whose loss would fall most. Of two new leaves only the lighter is
// summed; the other's histogram is their parent's less that one.
//
// Gradients and hessians are rounded to integers before they are summed.
// Integer sums are exact in any order, so a fit is the same to the last bit at
// any thread count, and with or without the assembly.
//
// A feature that is NaN is missing, and each split learns where to send it. A
// column marked in [model.Dataset.Categorical] is split into two sets of values.
package tree

//go:generate go run -C ../../internal/kernel/_generate . -trees ../../../model/tree
