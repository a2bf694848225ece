package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/result"
)

// fresh gives the test an empty working folder and an empty ledger.
func fresh(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("ASSAY_HOME", t.TempDir())
}

// exits runs a command line, split at spaces, and checks its exit status.
func exits(t *testing.T, status int, line string, more ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if got := cli.Main(t.Context(), append(strings.Fields(line), more...), &out, &errs); got != status {
		t.Fatalf("assay %s %q exited with %d, want %d\n%s", line, more, got, status, &errs)
	}
	return out.String(), errs.String()
}

// resultOf runs a command that must succeed, with --json.
func resultOf(t *testing.T, line string, more ...string) *result.Result {
	t.Helper()
	text, _ := exits(t, 0, line+" --json", more...)
	r := new(result.Result)
	if err := json.Unmarshal([]byte(text), r); err != nil {
		t.Fatal(err)
	}
	return r
}

func mustRead(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustWrite(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
