// Package live runs paper accounts: the backtest's own scoring and trading
// code, fed one finished bar at a time. It trades no real money.
//
// An account is one SQLite file. It keeps every bar as it first saw it, on the
// scale of its first bars, and joins later ones on by their returns. So no
// revision can change what it decided or earned, a split is no event, and a
// dividend is earned as in an adjusted backtest.
//
// A step is one transaction. Whatever interrupts it, the account is as it was
// before or as it is after, and a broker is only ever told what was committed.
package live
