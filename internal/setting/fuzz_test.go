package setting_test

import (
	"testing"

	"github.com/assay/assay/internal/setting"
)

func FuzzParseLength(f *testing.F) {
	for _, text := range []string{"15m", "4 hours", "1d", "1mo", "weekly", "9223372036854775807w"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if length, err := setting.ParseLength("key", text); err == nil && length.Duration() <= 0 {
			t.Errorf("%q lasts %v", text, length.Duration())
		}
	})
}
