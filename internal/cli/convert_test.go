package cli_test

import (
	"os"
	"strings"
	"testing"
)

func TestConvertResamplesAndJoins(t *testing.T) {
	status, out, warned := inDataFolder(t, "convert X.csv --set data.resample=1w --set data.join=VIX.csv")
	const want = "time,symbol,open,high,low,close,volume,next_close,vix_close\n" +
		"2024-01-05,X,100,105,99,104,2100,103,14\n2024-01-12,X,103,105,50,53,6000,54,15\n"
	if status != 0 || out != want || !strings.Contains(warned, "like a 2:1 split") {
		t.Errorf("status %d\n%s%s", status, out, warned)
	}
}

func TestConvertKeepsItsSource(t *testing.T) {
	status, _, _ := inDataFolder(t, "convert X.csv -o ./X.csv")
	if text, err := os.ReadFile("X.csv"); status != 2 || err != nil || string(text) != splitBars {
		t.Errorf("status %d, and the file holds %s (%v)", status, text, err)
	}
}

func TestRawBarsAreNotResampled(t *testing.T) {
	if status, _, message := inDataFolder(t, "convert X.csv --raw --set data.resample=1w"); status != 2 || !strings.Contains(message, "data.resample") {
		t.Errorf("status %d: %s", status, message)
	}
}
