// Package load reads price files as people really have them into a
// [market.Frame], and writes frames in a standard form.
//
// Columns are recognised by a vocabulary of names, or by position if there is no
// header. Tables may be long or wide, in any order of rows. Whatever was
// dropped, repaired or assumed is said in a warning or in the file's [Source];
// what could be read in two ways is an error that names the setting to use.
package load

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// Data is bars, with an account of where they came from. Symbols are sorted.
type Data struct {
	Frame    *market.Frame
	Sources  []Source
	Origins  map[string]string // by symbol, the path of the source that gave its last bar
	Warnings []string
	Suspects []Suspect // gaps that look like undeclared splits; only [Survey] returns any
	RawClose []float64 // each cell's close before adjusting; nil if nothing says what was adjusted
}

// Bars reads the files of s, adjusted for splits and dividends where they say
// how. It stops if a gap looks like a split that nothing declares.
func Bars(ctx context.Context, s Settings) (*Data, error) {
	return refuseSuspects(Survey(ctx, s))
}

// Survey is [Bars], except that it lists suspected splits and carries on.
func Survey(ctx context.Context, s Settings) (*Data, error) {
	b, err := readFiles(ctx, s)
	if err != nil {
		return nil, err
	}
	return b.adjusted(s)
}

// Raw reads the files of s without adjusting them. Their adjusted close,
// dividends and splits stay, as the columns adj_close, dividend and split.
func Raw(ctx context.Context, s Settings) (*Data, error) {
	b, err := readFiles(ctx, s)
	if err != nil {
		return nil, err
	}
	return &b.Data, nil
}

// Read is [Bars] for one stream, with default settings. The name appears in
// messages, and gives the symbol if the data has none.
func Read(ctx context.Context, name string, r io.Reader) (*Data, error) {
	s := Defaults()
	tables, err := table.Read(ctx, name, r, s.tableOptions())
	if err != nil {
		return nil, table.Advise(err)
	}
	files, err := understandAll(ctx, tables, s)
	if err != nil {
		return nil, err
	}
	b, err := combine(files, s)
	if err != nil {
		return nil, err
	}
	return refuseSuspects(b.adjusted(s))
}

func readFiles(ctx context.Context, s Settings) (*rawBars, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	paths, err := expand(s.Files)
	if err != nil {
		return nil, err
	}
	ctx, end := gauge.Stage(ctx, "Reading", sizeOf(paths))
	defer end()
	files := make([][]*file, len(paths))
	err = parallel.For(ctx, 0, len(paths), func(i int) error {
		tables, err := table.Open(ctx, paths[i], s.tableOptions())
		if err != nil {
			return table.Advise(err)
		}
		files[i], err = understandAll(ctx, tables, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return combine(slices.Concat(files...), s)
}

// A file is the bars of one table.
type file struct {
	source   Source
	warnings []string
	offered  []string // its symbols, wanted or not
	parts    []*part
}

func understandAll(ctx context.Context, tables []*table.Table, s Settings) ([]*file, error) {
	files := make([]*file, len(tables))
	return files, parallel.For(ctx, 0, len(tables), func(i int) (err error) {
		files[i], err = newSheet(tables[i], s).understand()
		tables[i] = nil
		return err
	})
}

func (sh *sheet) understand() (*file, error) {
	k, err := sh.findKeys()
	if err != nil {
		return nil, err
	}
	groups, err := sh.findGroups(k)
	if err != nil {
		return nil, err
	}
	layouts := make([][]member, len(groups))
	var columns []int
	for i, g := range groups {
		layouts[i] = sh.frameColumns(g)
		for _, m := range layouts[i] {
			columns = append(columns, m.column)
		}
	}
	slices.Sort(columns)
	o, err := sh.arrange(k, slices.Compact(columns))
	if err != nil {
		return nil, err
	}
	f, cells := &file{source: sh.source}, o.part()
	if k.symbols != nil {
		f.offered = k.symbols.Words
	}
	for i, g := range groups {
		if _, ok := g.roles[RoleClose]; !ok {
			if len(groups) == 1 {
				return nil, sh.fault("the close column is empty")
			}
			sh.warnings.add("%s has no prices and is left out", g.symbol)
			continue
		}
		p := sh.partOf(cells, layouts[i])
		if k.symbols == nil {
			if g.symbol == "" {
				g.symbol = symbolOf(sh.Name)
			}
			p.Symbols, f.offered = []string{g.symbol}, append(f.offered, g.symbol)
		}
		if len(groups) > 1 { // in a wide table, a row without a price is no fault
			p.keep(func(closing float64) bool { return !math.IsNaN(closing) })
		}
		if p.Cells() > 0 && (k.symbols != nil || sh.settings.wants(g.symbol)) {
			f.parts = append(f.parts, p)
		}
	}
	f.warnings = sh.fileWarnings()
	return f, nil
}

// frameColumns returns a group's columns under the names that the frame will give them.
func (sh *sheet) frameColumns(g *group) []member {
	var columns []member
	taken := nameSet{string(RoleTime): 1, string(RoleSymbol): 1}
	for _, role := range barRoles {
		name := taken.claim(string(role))
		if column, ok := g.roles[role]; ok {
			columns = append(columns, member{column, name})
		}
	}
	for _, m := range sh.ownColumns(g) {
		columns = append(columns, member{m.column, taken.claim(m.name)})
	}
	return columns
}

// partOf gives some cells their columns.
func (sh *sheet) partOf(p part, columns []member) *part {
	for _, m := range columns {
		values := sh.Columns[m.column].Numbers
		if sh.lent[m.column] { // it fills two roles, and each will be changed in place
			values = slices.Clone(values)
		}
		sh.lent[m.column] = true
		p.Columns = append(p.Columns, market.Column{Name: m.name, Values: values})
	}
	return &p
}
