package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/assay/assay/internal/gate"
)

func TestOnlyAYesSpendsTheHoldoutOnTheDefaultStudy(t *testing.T) {
	for typed, refused := range map[string]bool{"y\n": false, "Yes\r\n": false, "\n": true, "no\n": true, "": true} {
		if err := confirmDefaultStudy(t.Context(), strings.NewReader(typed), io.Discard); gate.Closed(err) != refused {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}
