package screen

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
)

var (
	answers = meanings("yes|y|true|t|✓|✔", "no|n|false|f|✗|✘")
	labels  = func() map[string]bool {
		words := meanings("buy|1|+1|1.0|1,0|1.00", "0|-1|0.0|0,0|0.00|-1.0|not|not buy|no buy|not a buy|don't buy|dont buy|do not buy|sell|hold|avoid|pass|skip|reject")
		maps.Copy(words, answers)
		return words
	}()
	grades = strings.Fields("d dd ddd c cc ccc b bb bbb a aa aaa")
	marks  = strings.NewReplacer("−", "-", "–", "-", "’", "'", "_", " ")
)

func meanings(yes, no string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.SplitSeq(yes, "|") {
		words[word] = true
	}
	for word := range strings.SplitSeq(no, "|") {
		words[word] = false
	}
	return words
}

// fold removes the differences of case, spacing and typography that mean nothing.
func fold(text string) string {
	return strings.Join(strings.Fields(marks.Replace(strings.ToLower(text))), " ")
}

func isAbsent(word string) bool { return word == "" || table.SaysUnknown(word) }

// rating returns the place of a folded letter rating: AA+ is above AA and below AAA-.
func rating(word string) (float64, bool) {
	notch := 0
	if letters, ok := strings.CutSuffix(word, "+"); ok {
		word, notch = letters, 1
	} else if letters, ok := strings.CutSuffix(word, "-"); ok {
		word, notch = letters, -1
	}
	grade := slices.Index(grades, strings.TrimSpace(word))
	return float64(3*grade + notch), grade >= 0
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
