package book

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
)

// LOBSTER names its files TICKER_DAY_FROM_TO_orderbook_LEVELS, and the same with message.
var (
	lobsterKind = regexp.MustCompile(`(?i)orderbook|message`)
	lobsterDay  = regexp.MustCompile(`^(.+)_(\d{4}-\d\d-\d\d)_`)
	lobsterName = regexp.MustCompile(`(?i)_\d+_\d+_(orderbook|message)_\d+`)
)

// A file holds one table: on its own, or as a member of a zip archive of several.
type file struct{ path, member string }

func (f file) String() string { return filepath.Join(f.path, f.member) }

func (f file) name() string { return filepath.Base(f.String()) }

func (f file) stem() string { return strings.ToLower(table.Stem(f.name())) }

func (f file) isNamedByLobster() bool { return lobsterName.MatchString(f.name()) }

// beside lists the tables in the same folder or archive.
func (f file) beside() (all []file) {
	if f.member != "" {
		for _, member := range table.Members(f.path) {
			all = append(all, file{f.path, member})
		}
		return all
	}
	entries, _ := os.ReadDir(filepath.Dir(f.path)) // a folder that cannot be listed has nothing to offer
	for _, entry := range entries {
		if table.IsData(entry.Name()) {
			all = append(all, file{path: filepath.Join(filepath.Dir(f.path), entry.Name())})
		}
	}
	return all
}

// partner finds the other file of a pair, however it is packed.
func (f file) partner() (other file, found bool) {
	wanted := lobsterKind.ReplaceAllStringFunc(f.stem(), func(kind string) string {
		return map[string]string{"orderbook": "message", "message": "orderbook"}[kind]
	})
	if wanted == f.stem() {
		return other, false
	}
	for _, other := range f.beside() {
		if other.stem() == wanted {
			return other, true
		}
	}
	return other, false
}

func (f file) options(s load.Settings) table.Options {
	return table.Options{
		Table: cmp.Or(f.member, s.Table), DateOrder: s.DateOrder, Decimal: s.Decimal, IsText: isSymbol,
		Known: func(name string) bool { return isPlace(name) || oneOf(name, timeNames...) },
	}
}

func (f file) open(ctx context.Context, o table.Options) (*table.Table, error) {
	tables, err := table.Open(ctx, f.path, o)
	if err != nil {
		return nil, err
	}
	if len(tables) != 1 {
		return nil, fmt.Errorf("%s holds %d tables; unpack it, or name one with data.table", f, len(tables))
	}
	return tables[0], nil
}

// filesOf lists the tables that the settings name. data.table picks one from an archive.
func filesOf(s load.Settings) (all []file, err error) {
	paths, err := s.Paths()
	for _, path := range paths {
		members := table.Members(path)
		if len(members) < 2 {
			members = []string{""}
		} else if at := slices.IndexFunc(members, func(m string) bool { return m == s.Table || table.Stem(m) == s.Table }); at >= 0 {
			members = members[at : at+1]
		}
		for _, member := range members {
			all = append(all, file{filepath.Clean(path), member})
		}
	}
	return all, err
}

// snapshotFiles returns the files that hold the ladders, each once.
func snapshotFiles(s load.Settings) (ladders []file, err error) {
	given, err := filesOf(s)
	for _, f := range given {
		if strings.Contains(f.stem(), "message") {
			if other, paired := f.partner(); paired {
				f = other
			} else if f.isNamedByLobster() {
				return nil, fmt.Errorf("%s holds LOBSTER's messages, and the file with orderbook in place of message in its name is not beside it", f)
			}
		}
		if !slices.Contains(ladders, f) {
			ladders = append(ladders, f)
		}
	}
	return ladders, err
}
