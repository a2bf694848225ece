package live

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

// mostChunks is how many rows of bars may gather before they are merged.
const mostChunks = 256

// state is all that one step hands to the next, besides the bars and the model.
type state struct {
	Symbols []string // one for each of Trader's positions
	Trader  *trade.Account
	Scales  map[string]scale
	Refits  pipeline.Refits
	Watch   watch.Watch
	Halt    *halt
	Mirror  mirror

	Unjudged []opinion // scores whose outcomes are not known yet, oldest first
	Arrived  time.Time // when new bars last did
	Spent    bool      // the account has spent the holdout
}

// stored is the large part of an account, which is kept between transactions.
type stored struct {
	history *market.Frame
	chunk   int64 // the last row of bars that it holds
	model   *pipeline.Scorer
	modelID int64
}

// A book is an account as one transaction finds it.
type book struct {
	*Account
	state
	stored
	tx   database.Tx
	done result.Step
}

func (a *Account) readTerms(tx database.Tx) error {
	var text []byte
	err := tx.Row("SELECT terms FROM account").Scan(&text)
	switch {
	case errors.Is(err, sql.ErrNoRows): // its start was interrupted
		return database.Refuse(a.missing())
	case err != nil:
		return err
	case json.Unmarshal(text, &a.Terms) != nil || a.Terms.Calendar.Interval <= 0:
		return errDamaged
	}
	if a.Study, err = study.Parse(a.Terms.Study); err != nil {
		return errDamaged
	}
	return nil
}

// view shows work the account as it stands.
func (a *Account) view(ctx context.Context, work func(*book) error) error {
	return a.db.Transact(ctx, database.Reading, func(tx database.Tx) error {
		b, err := a.load(tx)
		if err != nil {
			return err
		}
		return work(b)
	})
}

// update commits what work does to the account, or none of it, and says what that was.
func (a *Account) update(ctx context.Context, work func(*book) error) (*result.Step, error) {
	access := database.Writing
	if a.Terms.Replay != "" {
		access = database.Jotting
	}
	var b *book
	err := a.db.Transact(ctx, access, func(tx database.Tx) (err error) {
		if b, err = a.load(tx); err != nil {
			return err
		}
		if err := work(b); err != nil {
			return err
		}
		return b.save()
	})
	if err != nil {
		return nil, err
	}
	a.cache = b.stored
	b.done.Account, b.done.Time, b.done.Equity, b.done.Halt = a.Name, b.when(), result.Number(b.Trader.Equity), b.Halt.shown()
	return &b.done, nil
}

func (a *Account) load(tx database.Tx) (*book, error) {
	b := &book{Account: a, stored: a.cache, tx: tx}
	var text []byte
	var firstChunk, lastModel int64
	err := tx.Row("SELECT state, (SELECT ifnull(min(id), 0) FROM bars), (SELECT ifnull(max(id), 0) FROM models) FROM account").Scan(&text, &firstChunk, &lastModel)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(b.loadBars(firstChunk), b.loadModel(lastModel)); err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &b.state) != nil || !b.sound() {
		return nil, errDamaged
	}
	a.cache = b.stored
	return b, nil
}

func (b *book) sound() bool {
	return b.history != nil && b.model != nil && b.Trader != nil && b.Scales != nil && len(b.Refits.Bars) > 0 && b.Refits.Bars[0] < b.Trader.Bar &&
		b.Trader.Bar == len(b.history.Times) && len(b.Trader.Positions) == len(b.Symbols) && len(b.Symbols) == len(b.history.Symbols)
}

// loadBars reads the rows that the cache lacks. If they have been merged since, that is all of them.
func (b *book) loadBars(first int64) error {
	var parts []*market.Frame
	if b.history != nil && first <= b.chunk {
		parts = append(parts, b.history)
	}
	err := b.tx.Each(func(rows *sql.Rows) error {
		var blob sql.RawBytes
		if err := rows.Scan(&b.chunk, &blob); err != nil {
			return err
		}
		part, err := decode(blob)
		parts = append(parts, part)
		return err
	}, "SELECT id, cells FROM bars WHERE id > ? ORDER BY id", b.chunk)
	if err == nil && parts != nil {
		b.history = join(parts...)
	}
	return err
}

func (b *book) loadModel(id int64) error {
	if id == b.modelID {
		return nil
	}
	var file []byte
	if err := b.tx.Row("SELECT id, file FROM models WHERE id = ?", id).Scan(&b.modelID, &file); err != nil {
		return err
	}
	m, err := pipeline.ReadModel(bytes.NewReader(file))
	if err == nil {
		b.model, err = m.Scorer()
	}
	return err
}

// create writes a new account, and trades its first bar.
func (b *book) create(ctx context.Context, history *market.Frame) error {
	var accounts int
	if err := b.tx.Row("SELECT count(*) FROM account").Scan(&accounts); err != nil {
		return err
	} else if accounts > 0 {
		return database.Refuse(taken(b.Name))
	}
	terms, err := json.Marshal(b.Terms)
	if err == nil {
		err = b.tx.Exec("INSERT INTO account VALUES (1, ?, '')", terms)
	}
	if err == nil {
		err = b.extend(history)
	}
	if err == nil {
		err = b.catchUp(ctx)
	}
	if err != nil {
		return err
	}
	return b.save()
}

func (b *book) save() error {
	text, err := json.Marshal(b.state)
	if err != nil {
		return err
	}
	return b.tx.Exec("UPDATE account SET state = ?", text)
}

// extend adds cells to the history.
func (b *book) extend(added *market.Frame) error {
	if b.history == nil {
		b.history = added
	} else {
		b.history = join(b.history, added)
	}
	if b.chunk > 0 && b.chunk%mostChunks == 0 {
		if err := b.tx.Exec("DELETE FROM bars"); err != nil {
			return err
		}
		added = b.history
	}
	blob, err := encode(added)
	if err != nil {
		return err
	}
	return b.tx.Row("INSERT INTO bars (cells) VALUES (?) RETURNING id", blob).Scan(&b.chunk)
}

// install puts a model in force from a bar.
func (b *book) install(m *pipeline.SavedModel, bar int) error {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return err
	}
	// It is read back, so that this step trades just what a later process will.
	var id int64
	err := b.tx.Row("INSERT INTO models (time, file) VALUES (?, ?) RETURNING id", b.history.Times[bar], file.Bytes()).Scan(&id)
	if err == nil {
		err = b.loadModel(id)
	}
	if err != nil {
		return err
	}
	return b.note(bar, "Fitted %s on %s to %s.", m.Kind, m.TrainedFrom, m.TrainedTo)
}

// note records an event, unless the same one is on that bar already.
func (b *book) note(bar int, text string, args ...any) error {
	return b.tx.Exec("INSERT OR IGNORE INTO events (time, text) VALUES (?, ?)", b.history.Times[bar], fmt.Sprintf(text, args...))
}

// warn tells the user of something, and records it.
func (b *book) warn(text string, args ...any) error {
	b.done.Warnings = append(b.done.Warnings, fmt.Sprintf(text, args...))
	return b.note(b.last(), text, args...)
}

func (b *book) last() int    { return len(b.history.Times) - 1 }
func (b *book) when() string { return b.history.When(b.last()) }
