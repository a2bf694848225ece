package market

// The optional columns that describe a panel's symbols.
const (
	Sector     = "sector"      // names each cell's sector by a number that has no order
	InUniverse = "in_universe" // 0 where the symbol may not be learned from, ranked against or held
)

// Descriptive lists the columns that say what a symbol is, and not how it traded.
func Descriptive() []string { return []string{Sector, InUniverse} }

// Universe says which cells are members. It is nil if all are.
type Universe []float64

// Universe returns the frame's universe.
func (f *Frame) Universe() Universe { return f.Column(InUniverse) }

// Excludes reports whether a cell lies outside the universe.
func (u Universe) Excludes(cell int) bool { return uint(cell) < uint(len(u)) && u[cell] == 0 }

// Sectors returns the name of each symbol's sector, "" where it is unknown. It
// is nil if no sector has a name.
func (f *Frame) Sectors() []string {
	codes := f.Column(Sector)
	if codes == nil || f.SectorNames == nil {
		return nil
	}
	names := make([]string, len(f.Symbols))
	for s := range names {
		names[s] = f.SectorNames[codes[f.Starts[s]]]
	}
	return names
}
