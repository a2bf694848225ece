package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// Paths returns the files that the settings name.
func (s Settings) Paths() ([]string, error) { return expand(s.Files) }

// expand returns the files that some paths, folders and globs stand for, each once.
func expand(patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, setting.Errorf("data.files", "no file is given; name a file, a folder or a glob")
	}
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		found, err := find(pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func find(pattern string) ([]string, error) {
	matches := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		if matches, _ = filepath.Glob(pattern); len(matches) == 0 {
			if errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("%s: %w", pattern, fs.ErrNotExist)
			}
			return nil, err
		}
	}
	var files []string
	for _, match := range matches {
		if info, err := os.Stat(match); err != nil || !info.IsDir() {
			files = append(files, match)
			continue
		}
		err := fs.WalkDir(os.DirFS(match), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", match, err)
			case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "assay-out"):
				return fs.SkipDir
			case !entry.IsDir() && table.IsData(name):
				files = append(files, filepath.Join(match, name))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no CSV, JSON, xlsx, Parquet or SQLite file", pattern)
	}
	return files, nil
}

// sizeOf sums the bytes of those files that can be found; reading will report the rest.
func sizeOf(paths []string) (size float64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += float64(info.Size())
		}
	}
	return size
}

// datedName matches the name of one piece of a symbol's history: BTCUSDT-5m-2025-01.
var datedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*?\pL.*?)([-_ ]\d+(s|m|min|h|d|w|mo))?([-_ ](19|20)\d\d([-_]?[01]\d([-_]?[0-3]\d)?)?)+$`)
})

// symbolOf returns the symbol that a file's name stands for.
func symbolOf(file string) string {
	stem := table.Stem(file)
	if match := datedName().FindStringSubmatch(stem); match != nil {
		return match[1]
	}
	return cmp.Or(stem, "data")
}

func (s Settings) tableOptions() table.Options {
	asked := func(name string) bool {
		for _, column := range s.Columns {
			if name != "" && strings.EqualFold(name, column) {
				return true
			}
		}
		return false
	}
	return table.Options{
		Table: s.Table, DateOrder: s.DateOrder, Decimal: s.Decimal,
		Known: func(name string) bool { return isKnown(name) || asked(name) },
		IsText: func(name string) bool {
			if rank(RoleSplit, name) > 0 { // 2:1 and 1:10 may stand among plain numbers
				return true
			}
			if column, set := s.Columns[string(RoleSymbol)]; set {
				return name != "" && strings.EqualFold(name, column)
			}
			// Under the vaguer names, numbers are more likely prices than codes.
			place := rank(RoleSymbol, name)
			return place > 0 && !asked(name) && !slices.Contains([]string{"stock", "asset", "security", "sym", "ric"}, fold(name))
		},
	}
}

// only returns the one table of a file.
func only(tables []*table.Table, err error) (*table.Table, error) {
	if err != nil {
		return nil, table.Advise(err)
	}
	if len(tables) > 1 {
		names := make([]string, len(tables))
		for i, t := range tables {
			names[i] = t.Name
		}
		return nil, fmt.Errorf("the archive holds several tables (%s); unpack it, or name one with data.table", table.Listed(names))
	}
	return tables[0], nil
}
