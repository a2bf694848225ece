-- Format 1. Every time is in nanoseconds since 1970. A column named *_bits holds
-- the bits of a float64, since SQLite would turn NaN into NULL.

-- One row for each exact version of a price series.
CREATE TABLE series (
	id     INTEGER PRIMARY KEY,
	hash   TEXT NOT NULL UNIQUE,
	symbol TEXT NOT NULL, -- its name when first seen
	stamp  INTEGER NOT NULL,
	first  INTEGER NOT NULL,
	last   INTEGER NOT NULL,
	cut    INTEGER NOT NULL,
	spent  INTEGER REFERENCES spendings,
	scored INTEGER -- its latest bar that any run has scored
) STRICT;

CREATE TABLE sketches (
	series INTEGER PRIMARY KEY REFERENCES series,
	step   INTEGER NOT NULL,
	blocks BLOB NOT NULL
) STRICT;

-- A path is `borrowed` bars of its base, less the first `skipped`, then `bars`.
CREATE TABLE paths (
	series   INTEGER PRIMARY KEY REFERENCES series,
	base     INTEGER REFERENCES paths, -- never has a base itself
	skipped  INTEGER NOT NULL,
	borrowed INTEGER NOT NULL,
	bars     BLOB NOT NULL
) STRICT;

-- Direct matches, in both directions; every series matches itself.
CREATE TABLE matches (
	series INTEGER NOT NULL REFERENCES series,
	other  INTEGER NOT NULL REFERENCES series,
	PRIMARY KEY (series, other)
) STRICT, WITHOUT ROWID;

-- A set of series, stored once however many runs use it.
CREATE TABLE markets (
	id   INTEGER PRIMARY KEY,
	hash TEXT NOT NULL UNIQUE,
	size INTEGER NOT NULL
) STRICT;

CREATE TABLE members (
	series INTEGER NOT NULL REFERENCES series,
	market INTEGER NOT NULL REFERENCES markets,
	PRIMARY KEY (series, market)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
	id             INTEGER PRIMARY KEY,
	key            TEXT NOT NULL UNIQUE,
	settings       TEXT NOT NULL,
	market         INTEGER NOT NULL REFERENCES markets,
	kind           TEXT NOT NULL,
	label          TEXT NOT NULL,
	files          TEXT NOT NULL, -- JSON
	started        INTEGER NOT NULL,
	declared       INTEGER NOT NULL,
	statistic_bits INTEGER NOT NULL,
	sharpes        BLOB NOT NULL -- a float64 for each trial
) STRICT;
CREATE INDEX runs_by_market ON runs (market);
CREATE INDEX runs_by_settings ON runs (settings);

-- What listing and counting runs need not read.
CREATE TABLE details (
	run         INTEGER PRIMARY KEY REFERENCES runs,
	study       TEXT NOT NULL,
	seeds       TEXT NOT NULL, -- JSON
	checkpoints INTEGER NOT NULL,
	stamp       INTEGER NOT NULL,
	last_scored INTEGER NOT NULL,
	times       BLOB NOT NULL
) STRICT;

CREATE TABLE trials (
	run     INTEGER NOT NULL REFERENCES runs,
	number  INTEGER NOT NULL,
	name    TEXT NOT NULL,
	returns BLOB NOT NULL, -- float32
	PRIMARY KEY (run, number)
) STRICT;

CREATE TABLE draws (
	run            INTEGER NOT NULL REFERENCES runs,
	number         INTEGER NOT NULL,
	statistic_bits INTEGER NOT NULL,
	PRIMARY KEY (run, number)
) STRICT, WITHOUT ROWID;

-- A run with no summary was interrupted, or is still going.
CREATE TABLE summaries (
	run          INTEGER PRIMARY KEY REFERENCES runs,
	verdict      TEXT NOT NULL,
	p            REAL,
	ledger_p     REAL,
	sharpe       REAL,
	timing_ratio REAL,
	folder       TEXT NOT NULL,
	result       TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE spendings (
	id     INTEGER PRIMARY KEY,
	time   INTEGER NOT NULL,
	reason TEXT NOT NULL,
	run    INTEGER REFERENCES runs,
	answer TEXT -- JSON, if the holdout was opened
) STRICT;
