//go:build !noasm

package stats

import "golang.org/x/sys/cpu"

func score(scores, x, y []float64) float64 {
	if cpu.X86.HasAVX2 {
		return scoreAVX2(scores, x, y)
	}
	return scorePlain(scores, x, y)
}

func rank(scores []float64, own float64) (below, upTo int) {
	if cpu.X86.HasAVX2 {
		return rankAVX2(scores, own)
	}
	return rankPlain(scores, own)
}

//go:noescape
func scoreAVX2(scores, x, y []float64) float64

//go:noescape
func rankAVX2(scores []float64, own float64) (below, upTo int)
