package setting_test

import (
	"errors"
	"testing"
	"time"

	"github.com/assay/assay/internal/setting"
)

func TestLengths(t *testing.T) {
	for text, want := range map[string]setting.Length{
		"30s": {Span: 30 * time.Second}, "5Min": {Span: 5 * time.Minute}, "168h": {Span: 168 * time.Hour},
		"7d": {Span: 168 * time.Hour}, "11 D": {Span: 264 * time.Hour}, "2w": {Span: 336 * time.Hour}, "3mo": {Months: 3}, "1y": {Months: 12},
	} {
		if got, err := setting.ParseLength("key", text); err != nil || got != want {
			t.Errorf("%q is read as %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "d", "0d", "-1h", "1.5h", "1M", "1ms", "300y", "99999999999999999999s"} {
		_, err := setting.ParseLength("key", text)
		if mistake, ok := errors.AsType[*setting.Error](err); !ok || mistake.Key != "key" {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
