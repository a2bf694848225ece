package live

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/internal/remote"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/live/broker"
	"github.com/assay/assay/live/watch"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade"
)

var (
	//go:embed schema.sql
	schema     string
	errDamaged = errors.New("it is damaged, or is not a paper account; restore it from a backup, or move it away to start afresh")
	format     = database.Format{Name: "the paper account", Application: 0x41535350 /* "ASSP" */, Version: 1, Schema: schema, Damaged: errDamaged}

	// ErrNoAccount is wrapped by errors about a name that no account has.
	ErrNoAccount = errors.New("there is no paper account")
	validName    = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)
)

// Env is the world outside an account. The zero value is the real one.
type Env struct {
	Home    string // in place of ASSAY_HOME or the user's data folder
	Threads int
	Clock   feed.Clock
	Source  feed.Source   // in place of the one that the account names
	Broker  broker.Broker // likewise
}

func (e Env) clock() feed.Clock {
	if e.Clock == nil {
		return remote.System
	}
	return e.Clock
}

// Now returns the time.
func (e Env) Now() time.Time { return e.clock().Now() }

func (e Env) home() (string, error) {
	if e.Home != "" {
		return e.Home, nil
	}
	return ledger.Home()
}

// path returns an account's file. Names ignore case, as some file systems do.
func (e Env) path(name string) (string, error) {
	if !validName.MatchString(strings.ToLower(name)) {
		return "", setting.Errorf("", "%q cannot name an account; use up to 64 letters, digits, dots, dashes and underscores", name)
	}
	home, err := e.home()
	return filepath.Join(home, "paper", strings.ToLower(name)+".db"), err
}

// Terms are what is fixed when an account opens.
type Terms struct {
	Study   string   // as TOML, with absolute paths
	Columns []string // that new bars must have
	Source  string   // a service to fetch from; empty for the study's files
	Capital float64  // the money behind it at Alpaca; 0 for the simulated broker

	Verdict   result.Verdict
	Checklist []result.Check
	Sharpe    result.Number // the backtest's
	Locked    *market.Time  // where the holdout starts, if it is still locked

	Replay string // identifies the replay that the account belongs to, if any

	// Start sets the rest.
	ID        string // that no other account has had
	Opened    time.Time
	Calendar  market.Calendar
	Rehearsal bool // its first bars were old already, so only their arrival can be late
}

// Opening is all that a new account starts from.
type Opening struct {
	Terms
	Bars     *market.Frame // its history, on whose last bar it first decides
	Refits   pipeline.Refits
	Baseline watch.Baseline
	Limits   watch.Limits
}

// Account is an open paper account. Any number of processes may have it open,
// but one Account serves one goroutine at a time.
type Account struct {
	Name  string
	Terms Terms
	Study study.Study

	env   Env
	db    *database.DB
	cache stored
}

// Vacant returns an error unless a new account can take the name.
func Vacant(ctx context.Context, env Env, name string) error {
	a, err := Open(ctx, env, name)
	switch {
	case errors.Is(err, ErrNoAccount):
		return nil
	case err != nil:
		return err
	}
	return errors.Join(taken(name), a.Close())
}

func taken(name string) error {
	return fmt.Errorf("there is a paper account %s already, and its limits are fixed; choose another name", name)
}

// Start opens a new account, fits its first model and makes its first decision.
func Start(ctx context.Context, env Env, name string, o Opening) (_ *Account, err error) {
	path, err := env.path(name)
	if err != nil {
		return nil, err
	}
	a := &Account{Name: strings.ToLower(name), Terms: o.Terms, env: env}
	if a.Study, err = study.Parse(o.Study); err != nil {
		return nil, err
	}
	a.Terms.ID, a.Terms.Opened, a.Terms.Calendar = rand.Text(), env.Now().UTC(), o.Bars.Calendar()
	a.Terms.Rehearsal = a.Terms.Opened.Sub(lastTime(o.Bars).UTC()) > o.Limits.Stale
	if err := errors.Join(o.Limits.Validate(), a.checkBroker(ctx, o.Bars)); err != nil {
		return nil, err
	}
	if a.db, err = database.Open(ctx, path, format); err != nil {
		return nil, err
	}
	err = a.db.Transact(ctx, database.Writing, func(tx database.Tx) error {
		b := &book{Account: a, tx: tx, state: state{
			Trader: trade.NewAccount(nil, a.Study.Trade), Scales: map[string]scale{}, Refits: o.Refits,
			Watch: watch.New(o.Baseline, o.Limits, 1), Arrived: a.Terms.Opened,
		}}
		b.Trader.Bar = len(o.Bars.Times) - 1
		return b.create(ctx, join(o.Bars))
	})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Open opens an account. The error wraps [ErrNoAccount] if there is none.
func Open(ctx context.Context, env Env, name string) (*Account, error) {
	path, err := env.path(name)
	if err != nil {
		return nil, err
	}
	a := &Account{Name: strings.ToLower(name), env: env}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, a.missing()
	}
	if a.db, err = database.Open(ctx, path, format); err != nil {
		return nil, err
	}
	if err := a.db.Transact(ctx, database.Reading, a.readTerms); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Account) missing() error {
	return fmt.Errorf("%w %s; `assay paper list` shows those that there are, and `assay paper start` opens one", ErrNoAccount, a.Name)
}

// Close releases the file.
func (a *Account) Close() error { return a.db.Close() }

// List describes every account. One that cannot be read says why.
func List(ctx context.Context, env Env) (*result.Accounts, error) {
	home, err := env.home()
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(filepath.Join(home, "paper"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	list := &result.Accounts{Accounts: []result.Account{}}
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), ".db")
		if !ok {
			continue
		}
		line := result.Account{Name: name, Equity: result.Undefined()}
		a, err := Open(ctx, env, name)
		if err == nil {
			err = errors.Join(a.view(ctx, func(b *book) error { b.describe(&line); return nil }), a.Close())
		}
		if err != nil {
			line.State = err.Error()
		}
		if !errors.Is(err, ErrNoAccount) {
			list.Accounts = append(list.Accounts, line)
		}
	}
	return list, ctx.Err()
}
