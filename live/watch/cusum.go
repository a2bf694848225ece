package watch

import "math"

// Both the IC's alarm and a drawdown are a walk with steps of unit variance,
// held at zero from below, that is stopped at some height. A healthy strategy's
// walk drifts down by k a step. The formulas are those of Siegmund, Sequential
// Analysis (1985).

// overshoot makes a continuous walk stand for one that moves in steps.
const overshoot = 1.166

// meanSteps returns the mean time to pass height h: (eᵃ-a-1)/(2k²), a = 2k(h+1.166).
func meanSteps(k, h float64) float64 {
	b := h + overshoot
	a := 2 * k * b
	if math.Abs(a) < 1e-6 {
		return b * b
	}
	return (math.Expm1(a) - a) / (2 * k * k)
}

// height returns the h at which meanSteps(k, h) is steps, for k >= 0.
func height(k, steps float64) float64 {
	const lowest = 0.1 // the formula fails where every healthy step is far below zero
	low, high := lowest, max(math.Sqrt(steps), lowest)
	for range 64 {
		if middle := (low + high) / 2; meanSteps(k, middle) < steps {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// stepsUntil returns the time by which that share of walks that drift up by
// k > 0 have passed h. It follows a coarser walk with the same continuous limit,
// so the work is the same at any bar size.
func stepsUntil(share, k, h float64) float64 {
	const rungs = 60
	rung := (h + overshoot) / (rungs + 0.5)
	lean := math.Tanh(k * rung)
	up, down := (1+lean)/2, (1-lean)/2
	at := [rungs]float64{1}
	moves := 0.0
	for passed := 0.0; passed < share; moves++ {
		passed += up * at[rungs-1]
		next := [rungs]float64{down * at[0]}
		for i := 1; i < rungs; i++ {
			next[i] += up * at[i-1]
			next[i-1] += down * at[i]
		}
		at = next
	}
	return max(moves*lean*rung/k, 1)
}
