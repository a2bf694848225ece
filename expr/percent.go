package expr

import (
	"go/ast"
	"go/token"
	"regexp"
	"strconv"
)

// percentSign matches what follows a number that is a percent. In 10%3 the sign is an operator.
var percentSign = regexp.MustCompile(`^( *)% *($|[-+*/<>=&|),]|!=)`)

// notePercent blanks, in the parser's copy of the text, a % sign after the number from at to end.
func (s *source) notePercent(spaced string, at, end int) string {
	match := percentSign.FindStringSubmatch(s.text[min(end, len(s.text)):])
	if match == nil {
		return spaced
	}
	s.percents[at] = true
	sign := end + len(match[1]) + len(s.spaces)
	return spaced[:sign] + " " + spaced[sign+1:]
}

// applyPercents turns each percent into the fraction that it stands for.
func (s *source) applyPercents() {
	for n := range ast.Preorder(s.root) {
		if literal, ok := n.(*ast.BasicLit); ok && s.percents[s.offset(literal.Pos())] {
			if value, err := strconv.ParseFloat(literal.Value, 64); err == nil {
				literal.Kind, literal.Value = token.FLOAT, strconv.FormatFloat(FromPercent(value), 'g', -1, 64)
			}
		}
	}
}

// FromPercent returns the fraction that a percent stands for. It moves the
// decimal point, since 1.1/100 is not the same float64 as 0.011.
func FromPercent(percent float64) float64 {
	fraction, err := strconv.ParseFloat(strconv.FormatFloat(percent, 'f', -1, 64)+"e-2", 64)
	if err != nil {
		return percent // not finite
	}
	return fraction
}
