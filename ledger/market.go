package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// Market is the price series of one frame, as a [Ledger] knows them.
type Market struct {
	ledger  *Ledger
	frame   *market.Frame
	hashes  []string              // by symbol
	novel   map[string]*newSeries // by hash: those that the ledger lacked when last asked
	checked int64                 // they have been compared with the stored series up to this one
}

// Identify finds the frame's series in the ledger, whatever they were called,
// and records nothing. Give it all that the files hold, before any date range
// or resampling.
func (l *Ledger) Identify(ctx context.Context, f *market.Frame) (*Market, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	m := &Market{ledger: l, frame: f, hashes: make([]string, len(f.Symbols))}
	closes := f.Column(market.Close)
	var text []byte
	for s := range f.Symbols {
		text = append(text[:0], byte(f.Stamp))
		for c, end := f.Span(s); c < end; c++ {
			text = binary.LittleEndian.AppendUint64(text, uint64(f.Times[f.Bars[c]]))
			text = binary.LittleEndian.AppendUint64(text, math.Float64bits(closes[c]))
		}
		m.hashes[s] = digest(text)
	}
	// Matching now keeps that work out of the transaction that others wait for.
	if err := m.transact(ctx, database.Reading, func(txn, *standing) error { return nil }); err != nil {
		return nil, err
	}
	return m, nil
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// times returns the times of a symbol's bars.
func (m *Market) times(symbol int) []market.Time {
	first, end := m.frame.Span(symbol)
	bars := m.frame.Bars[first:end]
	if unbroken := m.frame.Times[bars[0] : bars[len(bars)-1]+1]; len(unbroken) == len(bars) {
		return unbroken
	}
	times := make([]market.Time, len(bars))
	for i, bar := range bars {
		times[i] = m.frame.Times[bar]
	}
	return times
}

// last returns the time of a symbol's last bar.
func (m *Market) last(symbol int) market.Time {
	return m.frame.Times[m.frame.Bars[m.frame.Starts[symbol+1]-1]]
}

// standing is what one transaction finds of a market.
type standing struct {
	*Market
	ids     []int64   // by symbol; 0 for a series that is not stored
	matches [][]int64 // by symbol: its stored direct matches, itself included
	states  map[int64]state
}

// state is a stored series' lock, and how far runs have looked.
type state struct {
	cut    market.Time
	spent  int64       // the spending, or 0 while it is locked
	scored market.Time // never, if no run has scored it
}

const never = market.Time(math.MinInt64)

// transact runs work in a transaction, on the market's standing at its start.
func (m *Market) transact(ctx context.Context, kind database.Access, work func(txn, *standing) error) error {
	return m.ledger.transact(ctx, kind, func(tx txn) error {
		st, err := m.standing(tx)
		if err != nil {
			return err
		}
		return work(tx, st)
	})
}

func (m *Market) standing(tx txn) (*standing, error) {
	st := &standing{m, make([]int64, len(m.hashes)), make([][]int64, len(m.hashes)), map[int64]state{}}
	err := tx.Each(func(rows *sql.Rows) error {
		var s int
		var id, other int64
		if err := rows.Scan(&s, &id, &other); err != nil {
			return err
		}
		st.ids[s], st.matches[s] = id, append(st.matches[s], other)
		return nil
	}, `SELECT h.key, s.id, m.other FROM json_each(?) h
		CROSS JOIN series s ON s.hash = h.value CROSS JOIN matches m ON m.series = s.id`, list(m.hashes))
	if err != nil {
		return nil, err
	}
	if err := st.matchNovel(tx); err != nil {
		return nil, err
	}
	return st, tx.Each(func(rows *sql.Rows) error {
		var id int64
		var s state
		err := rows.Scan(&id, &s.cut, &s.spent, &s.scored)
		st.states[id] = s
		return err
	}, `SELECT id, cut, ifnull(spent, 0), ifnull(scored, ?) FROM series
		WHERE id IN (SELECT value FROM json_each(?))`, never, list(st.related()))
}

// related returns the stored series that match any of the market's.
func (st *standing) related() []int64 { return distinct(slices.Concat(st.matches...)) }

func distinct[T int64 | string](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// storeMarket returns the row of the market, whose series must all be stored.
func (st *standing) storeMarket(tx txn) (id int64, err error) {
	members := distinct(st.ids)
	hash := digest([]byte(list(members)))
	err = tx.Row("SELECT ifnull(max(id), 0) FROM markets WHERE hash = ?", hash).Scan(&id)
	if err != nil || id != 0 {
		return id, err
	}
	if err := tx.Row("INSERT INTO markets (hash, size) VALUES (?, ?) RETURNING id", hash, len(members)).Scan(&id); err != nil {
		return 0, err
	}
	return id, tx.Exec("INSERT INTO members SELECT value, ? FROM json_each(?)", id, list(members))
}

// markScored notes that the market's bars up to a time have been scored.
func (st *standing) markScored(tx txn, until market.Time) error {
	return tx.Exec(`UPDATE series SET scored = min(last, ?1)
		WHERE id IN (SELECT value FROM json_each(?2)) AND first <= ?1 AND (scored IS NULL OR scored < min(last, ?1))`,
		until, list(st.ids))
}
