//go:build !amd64 || noasm

package stats

func score(scores, x, y []float64) float64 { return scorePlain(scores, x, y) }

func rank(scores []float64, own float64) (below, upTo int) { return rankPlain(scores, own) }
