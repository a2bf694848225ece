package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay/assay/internal/table"
)

func TestPeekAndSkip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("A title\na;b;c\n1,5;x;3\n2;y\n4;z;6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if top := fmt.Sprint(table.Peek(path, table.Options{})); top != "{[a b c] [1.5 NaN 3]}" {
		t.Error(top)
	}
	tables, err := table.Open(t.Context(), path, table.Options{Skip: func(column int, name string) bool { return column == 1 || name == "c" }})
	if err != nil {
		t.Fatal(err)
	}
	if c := tables[0].Columns; fmt.Sprint(c[0].Numbers) != "[1.5 2 4]" || c[1].Kind != table.Empty || c[2].Kind != table.Empty || c[2].Name != "c" {
		t.Errorf("%+v %+v %+v", c[0], c[1], c[2])
	}
}
