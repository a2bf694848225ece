package study_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/study"
)

var update = flag.Bool("update", false, "rewrite the listing of keys in docs/study.md")

func TestTheDocsListEveryKey(t *testing.T) {
	const path, fence = "../docs/study.md", "```toml\n"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := string(text[:strings.LastIndex(string(text), fence)]) + fence + study.Default().TOML() + "```\n"
	if *update {
		err = os.WriteFile(path, []byte(want), 0o600)
	} else if string(text) != want {
		t.Error("docs/study.md is out of date; run go test ./study -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
