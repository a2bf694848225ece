package surface

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// MaxQuotes is the most quotes that are calibrated to.
const MaxQuotes = 20_000

// Quote is a European option's implied volatility.
type Quote struct {
	Where   string  `json:"where"`  // in its file
	Strike  float64 `json:"strike"` // as a share of the spot, if the table gave that
	Years   float64 `json:"years"`
	K       float64 `json:"log_moneyness"` // log(strike/forward)
	Implied float64 `json:"implied"`
}

func (q Quote) timeValue() float64 { return pricing.Black(q.K, q.Implied*math.Sqrt(q.Years)) }

// Source is a table of quotes, and what it may leave unsaid.
type Source struct {
	Path                      string
	Table, DateOrder, Decimal string // as in a study's [data]

	// These replace the table's own columns, unless they are zero.
	Spot, Rate, Dividend float64
	Date                 string
}

// Read returns the quotes of a table, and notes on how it was read and what was skipped.
func Read(ctx context.Context, source Source) (quotes []Quote, notes, warnings []string, err error) {
	if err := setting.Between("--dividend", source.Dividend, -0.1, 0.5); err != nil {
		return nil, nil, nil, err
	}
	tables, err := table.Open(ctx, source.Path, table.Options{Table: source.Table, DateOrder: source.DateOrder, Decimal: source.Decimal, Known: known})
	if err != nil {
		return nil, nil, nil, table.Advise(err)
	}
	for _, t := range tables {
		if len(quotes)+t.Rows > MaxQuotes {
			return nil, nil, nil, fmt.Errorf("%s has over %d quotes, which is the limit; keep those of one day", source.Path, MaxQuotes)
		}
		r := reader{sheet: sheet{Table: t}, source: source, warnings: t.Warnings}
		if err := r.read(); err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		quotes, notes, warnings = append(quotes, r.quotes...), append(notes, r.notes...), append(warnings, r.warnings...)
	}
	return quotes, notes, warnings, nil
}

// A reader turns one sheet into quotes.
type reader struct {
	sheet
	source                                     Source
	strikes, spots, forwards, rates, dividends []float64

	quotes   []Quote
	warnings []string
	skipped  table.Cells
}

func (r *reader) read() error {
	r.unpackContracts()
	years, offers := r.years(r.source.Date), r.offers()
	if r.readTerms(years != nil && offers != nil && offers[0].price); r.fault == nil && years != nil {
		r.readList(years, offers)
	} else if r.fault == nil {
		r.readGrid()
	}
	skipped := fmt.Sprintf("the first, at %s, %s", r.Where(r.skipped.Row), r.skipped.Text)
	switch {
	case r.fault != nil:
		return r.fault
	case len(r.quotes) > MaxQuotes:
		return fmt.Errorf("there are over %d quotes, which is the limit", MaxQuotes)
	case len(r.quotes) == 0 && r.skipped.Count == 0:
		return errors.New("it holds no quotes")
	case len(r.quotes) == 0:
		return errors.New("no quote can be used: " + skipped)
	case r.skipped.Count > 0:
		r.warnings = append(r.warnings, fmt.Sprintf("Skipped %d of the %d quotes: %s.", r.skipped.Count, r.skipped.Count+len(r.quotes), skipped))
	}
	return nil
}

func (r *reader) lacks(what, names string) {
	var found []string
	for _, c := range r.Columns[:min(len(r.Columns), 12)] {
		found = append(found, table.Excerpt(c.Name))
	}
	r.fail("no column of numbers gives %s; name one %s (the columns are %q)", what, names, found)
}

// readTerms finds the strikes, and what is needed for the forwards.
func (r *reader) readTerms(priced bool) {
	either := func(given float64, column []float64) []float64 {
		if given != 0 || column == nil {
			return r.filled(given)
		}
		return column
	}
	r.rates = either(r.source.Rate, r.fractions(r.column("rate", table.Number), 0.25))
	r.dividends = either(r.source.Dividend, r.fractions(r.column("dividend", table.Number), 0.25))
	r.spots, r.strikes = either(r.source.Spot, r.numbers("spot")), r.numbers("strike")
	if r.source.Spot == 0 {
		r.forwards = r.numbers("forward")
	}
	if r.source.Rate == 0 && r.numbers("rate") == nil && (priced || r.forwards == nil) {
		r.notes = append(r.notes, "The interest rate was taken as 0; --rate sets it.")
	}
	unplaced := r.source.Spot == 0 && r.forwards == nil && r.numbers("spot") == nil
	relative := r.column("moneyness", table.Number)
	if c := r.column("strike", table.Number); c != nil && c.Percent {
		relative, r.strikes = c, nil
	}
	switch {
	case r.strikes != nil && !unplaced:
	case relative != nil && priced:
		r.fail("prices need a column of strikes and the spot, not only column %q", relative.Name)
	case relative != nil:
		r.strikes, r.spots, r.forwards = r.fractions(relative, 10), r.filled(1), nil
	case r.strikes == nil:
		r.lacks("the strike", "strike or moneyness")
	default:
		r.fail("nothing gives the underlying's price; add a column named spot or forward, or give --spot")
	}
}

// readGrid reads volatilities that have a column for each tenor.
func (r *reader) readGrid() {
	found := false
	for _, c := range r.Columns {
		if years := tenor(c.Name); years > 0 && c.Kind == table.Number {
			found = true
			r.check(c)
			for row, volatility := range r.fractions(c, largestVolatility) {
				if !math.IsNaN(volatility) {
					r.addVolatility(row, years, volatility)
				}
			}
			if c.Unread.Count > 0 {
				r.warnings = append(r.warnings, fmt.Sprintf("Column %q has cells that are no number, such as %q.", c.Name, c.Unread.Text))
			}
		}
	}
	if !found {
		r.lacks("the maturity", "years, days or expiry")
	}
}

const largestVolatility = 3

// readList reads a quote from each option. Of a call and a put on the same terms it takes the one out of the
// money: the other's time value is lost in its spread, and may include the right to exercise early.
func (r *reader) readList(years []float64, offers []offer) {
	if offers == nil {
		r.lacks("the quotes", "iv, price, or bid and ask")
		return
	}
	if offers[0].price && r.column("type", table.Text) == nil && offers[0].kind == "" {
		r.assumeCalls(years, offers)
	}
	type terms struct{ strike, years float64 }
	of := func(o offer) terms { return terms{r.strikes[o.row], years[o.row]} }
	inMoney := func(o offer) bool { return r.strikes[o.row] < r.forward(o.row, years[o.row]) == (o.kind == "call") }
	typed := func(o offer) bool { return o.kind == "call" || o.kind == "put" }
	better := map[terms]offer{}
	for _, o := range offers {
		if kept, ok := better[of(o)]; typed(o) && (!ok || math.IsNaN(kept.value) || !math.IsNaN(o.value) && !inMoney(o)) {
			better[of(o)] = o
		}
	}
	for _, o := range offers {
		switch kept, ok := better[of(o)]; {
		case ok && typed(o) && o.kind != kept.kind:
		case !o.price:
			r.addVolatility(o.row, years[o.row], o.value)
		case typed(o):
			r.addPrice(o.row, years[o.row], o.value, o.kind == "put")
		default:
			r.skip(o.row, "is neither a call nor a put")
		}
	}
}

// assumeCalls takes prices of no stated type for calls', unless many are far below what a call would pay at once.
func (r *reader) assumeCalls(years []float64, offers []offer) {
	cheap := 0
	for i, o := range offers {
		if offers[i].kind = "call"; o.value > 0 && o.value < (r.forward(o.row, years[o.row])-r.strikes[o.row])/2 {
			cheap++
		}
	}
	if 10*cheap > len(offers) {
		r.fail("the prices cannot all be calls'; add a column named type that says call or put, and check the spot")
	}
	r.warnings = append(r.warnings, "No column named type says call or put, so the prices were read as calls'.")
}

func (r *reader) skip(row int, why string) {
	r.skipped.Count++
	if r.skipped.Count == 1 {
		r.skipped.Row, r.skipped.Text = row, why
	}
}

func (r *reader) forward(row int, years float64) float64 {
	if r.forwards != nil {
		return r.forwards[row]
	}
	return r.spots[row] * math.Exp((r.rates[row]-r.dividends[row])*years)
}

func (r *reader) addPrice(row int, years, price float64, put bool) {
	forward := r.forward(row, years)
	k := math.Log(r.strikes[row] / forward)
	sd := pricing.Implied(k, price*math.Exp(r.rates[row]*years)/forward-pricing.Intrinsic(k, put))
	why := "has a price that no volatility gives, such as one below its intrinsic value"
	if !(price > 0) {
		why = "has no price, or no bid"
	}
	r.add(row, years, sd/math.Sqrt(years), why)
}

func (r *reader) addVolatility(row int, years, volatility float64) {
	r.add(row, years, volatility, "has no volatility between 0.5% and 500%")
}

// add keeps a quote if it is whole. unpriced says what is wrong if its volatility is.
func (r *reader) add(row int, years, volatility float64, unpriced string) {
	q := Quote{Where: r.Where(row), Strike: r.strikes[row], Years: years, K: math.Log(r.strikes[row] / r.forward(row, years)), Implied: volatility}
	switch {
	case !(years > 1e-4 && years <= 100):
		r.skip(row, "has expired, or has no maturity")
	case !(q.Strike > 0 && math.Abs(q.K) < 20):
		r.skip(row, "lacks a strike, a spot or a rate")
	case !(volatility >= 0.005 && volatility <= 5):
		r.skip(row, unpriced)
	default:
		r.quotes = append(r.quotes, q)
	}
}
