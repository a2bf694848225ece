package calibration

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/manual"
)

func TestTheManualNamesRowsThatExist(t *testing.T) {
	found := 0
	for _, page := range manual.Pages(t, "../..") {
		for _, block := range page.Blocks {
			for _, words := range block.Commands(t) {
				if !strings.HasPrefix(strings.Join(words, " "), "go run ./bench calibration") {
					continue
				}
				names := words[4:]
				if flag := slices.IndexFunc(names, func(word string) bool { return strings.HasPrefix(word, "--") }); flag >= 0 {
					names = names[:flag]
				}
				chosen, err := choose(names)
				if found += len(chosen); err != nil {
					t.Errorf("%s: %v", page.Path, err)
				}
			}
		}
	}
	if found == 0 {
		t.Error("the manual names no row")
	}
}
