// Package trade turns signals into orders, fills and returns, for any number of
// symbols on one account.
//
// Everything happens in [Account.Step], one bar at a time:
//
//  1. Orders from earlier bars fill at the open, sized by the equity there.
//  2. Stops and profit targets are checked.
//  3. Positions are marked at the close. Orders for bars without an open fill.
//  4. A [Policy] sees the bar and places orders for the next.
//
// Shares are held until the target weight changes. A step sees one bar and the
// account, so nothing can look ahead. [Backtest] feeds it a frame; any other
// source of bars gets the same orders from the same code.
package trade
