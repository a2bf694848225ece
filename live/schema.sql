-- Times are nanoseconds since 1970.

-- The one row. Terms never change; state is all that one step hands to the next. Both are JSON.
CREATE TABLE account (id INTEGER PRIMARY KEY CHECK (id = 1), terms BLOB NOT NULL, state BLOB NOT NULL);

-- Each row holds the cells that a step added, until the rows are merged.
CREATE TABLE bars (id INTEGER PRIMARY KEY AUTOINCREMENT, cells BLOB NOT NULL);

-- Every model that has been in force, as a model file. The last one still is.
CREATE TABLE models (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, file BLOB NOT NULL);

CREATE TABLE marks (time INTEGER PRIMARY KEY, equity REAL NOT NULL);

-- Each change of a symbol's target weight.
CREATE TABLE orders (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, symbol TEXT NOT NULL, weight REAL NOT NULL);

CREATE TABLE events (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, text TEXT NOT NULL, UNIQUE (time, text));
