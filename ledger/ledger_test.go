package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/database"
)

func TestHome(t *testing.T) {
	user, elsewhere := t.TempDir(), t.TempDir()
	cases := []struct{ system, key, value, want string }{
		{"linux", "XDG_DATA_HOME", "", user + "/.local/share/assay"},
		{"linux", "XDG_DATA_HOME", "relative", user + "/.local/share/assay"},
		{"linux", "XDG_DATA_HOME", elsewhere, elsewhere + "/assay"},
		{"darwin", "XDG_DATA_HOME", elsewhere, user + "/Library/Application Support/assay"},
		{"windows", "LocalAppData", elsewhere, elsewhere + "/assay"},
		{"windows", "ASSAY_HOME", elsewhere, elsewhere},
	}
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	t.Setenv("ASSAY_HOME", "")
	for _, c := range cases {
		t.Setenv(c.key, c.value)
		if got := must(homeOn(c.system)); got != filepath.Clean(c.want) {
			t.Errorf("%s with %s=%s: got %s, want %s", c.system, c.key, c.value, got, c.want)
		}
	}
}

func TestFilesArePrivateAndWhereTheyShouldBe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these names nor these modes")
	}
	root := t.TempDir()
	dir := filepath.Join(root, "what? 100% #1 %41 é&mode=ro")
	openIn(t, dir).try(stock(1, 0, 100))
	names := must(os.ReadDir(dir))
	if len(must(os.ReadDir(root))) != 1 || names[0].Name() != fileName || must(os.Stat(dir)).Mode().Perm() != 0o700 {
		t.Fatalf("the folder holds %v", names)
	}
	for _, name := range names {
		if mode := must(name.Info()).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %v", name.Name(), mode)
		}
	}
}

// formatOne copies the stored ledger, which later formats must still open, to a new folder.
func formatOne(t *testing.T) (dir, path string) {
	dir = t.TempDir()
	path = filepath.Join(dir, fileName)
	check(t, os.WriteFile(path, must(os.ReadFile("testdata/format1.db")), 0o600))
	return dir, path
}

func TestFormatOneOpens(t *testing.T) {
	dir, _ := formatOne(t)
	f := openIn(t, dir)
	d := must(f.Get(t.Context(), 1))
	if !reflect.DeepEqual(d.Run, exampleRun()) || d.Summary.P != 0.25 || d.Draws[3] != 0.125 {
		t.Errorf("run 1 = %+v", d)
	}
	if look := must(f.open("opened", f.market(stock(2, 0, 320)))); string(look.Answer) != `"opened"` {
		t.Errorf("look = %+v", look)
	}
	wantCut(t, f.cut(0.5, stock(1, 0, 500)), 270)
	// It shares enough bars only with the second download, of 400, which borrows from the first.
	if entry := f.try(stock(1, 280, 500)); entry.Runs != 2 {
		t.Errorf("entry = %+v, want 2 runs", entry)
	}
	if entry := f.try(stock(1, 0, 300)); entry.Runs != 5 || entry.Trials != 6 {
		t.Errorf("entry = %+v, want 3 runs with 4 trials, and 2 declared", entry)
	}
}

func TestStrangeFilesAreRefusedUntouched(t *testing.T) {
	run := func(statement string) func(string) error {
		return func(path string) error {
			db := must(sql.Open("sqlite", path))
			_, err := db.Exec(statement)
			return errors.Join(err, db.Close())
		}
	}
	write := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	cases := []struct {
		name, want string
		spoil      func(path string) error
	}{
		{"newer", "format 2", run("PRAGMA user_version = 2")},
		{"foreign", "another program's", run("PRAGMA application_id = 5")},
		{"plain", "another program's", run("PRAGMA journal_mode = DELETE; PRAGMA application_id = 0; PRAGMA user_version = 0")},
		{"text", "damaged", write(strings.Repeat("time,close\n", 500))},
		{"one byte", "damaged", write("\n")},
		{"cut short", "damaged", func(path string) error { return os.Truncate(path, must(os.Stat(path)).Size()/2) }},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			dir, path := formatOne(t)
			check(t, c.spoil(path))
			before := must(os.ReadFile(path))
			_, err := Open(t.Context(), dir)
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("err = %v, want the path and %q", err, c.want)
			}
			if !bytes.Equal(before, must(os.ReadFile(path))) || len(must(os.ReadDir(dir))) != 1 {
				t.Error("the folder was changed")
			}
		})
	}
}

func TestDamageFoundLaterIsReported(t *testing.T) {
	for _, damage := range []string{"UPDATE paths SET bars = x'ff'", "UPDATE paths SET borrowed = 9999", "UPDATE sketches SET blocks = x'00'"} {
		dir, _ := formatOne(t)
		f := openIn(t, dir)
		check(t, f.transact(t.Context(), database.Writing, func(tx txn) error { return tx.Exec(damage) }))
		if _, err := f.Identify(t.Context(), frameOf(stock(1, 0, 500))); !errors.Is(err, errDamaged) {
			t.Errorf("%s: err = %v", damage, err)
		}
	}
}

func TestAHomeThatIsAFile(t *testing.T) {
	_, path := formatOne(t)
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "ASSAY_HOME") {
		t.Errorf("err = %v", err)
	}
}

func TestWaitingForAWriterCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	writer, waiter := openIn(t, dir), openIn(t, dir)
	check(t, writer.transact(t.Context(), database.Writing, func(txn) error {
		m := waiter.market(stock(1, 0, 100)) // reading does not wait
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if err := m.Spend(ctx, "replayed"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("err = %v", err)
		}
		return nil
	}))
	if entry := waiter.try(stock(1, 0, 100)); entry.Runs != 1 {
		t.Errorf("entry = %+v", entry)
	}
}
