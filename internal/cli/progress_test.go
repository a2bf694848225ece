package cli

import (
	"strings"
	"testing"
)

func TestTheProgressLineFitsTheTerminal(t *testing.T) {
	var drawn strings.Builder
	(&progress{out: &drawn, columns: 16}).update("Surrogates", 1, 12)
	if want := "\rSurrogates ██░░\x1b[K"; drawn.String() != want {
		t.Errorf("drew %q", drawn.String())
	}
}
