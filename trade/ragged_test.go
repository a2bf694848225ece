package trade

import (
	"math"
	"testing"
)

func TestASymbolThatMissesThePeriodsFirstBarIsStillTraded(t *testing.T) {
	away := math.Inf(1)
	d := newDesk("AB", Sides, func(s *Settings) { s.Rebalance = "weekly" })
	for range 5 { // Monday to Friday
		d.decide(1, 1)
	}
	d.decide(1, away)
	near(t, "Sunday", d.decide(-1, away), -.5, .5)
	near(t, "Monday", d.decide(-1, -1), -.5, -.5)
	near(t, "Tuesday", d.decide(1, 1), -.5, -.5)
}

func TestOneOfManyWaitsForTheNextPeriod(t *testing.T) {
	d := newDesk("ABCDEFGHIJK", Sides, func(s *Settings) { s.Rebalance = "weekly" })
	d.decide(append(ones(10), math.Inf(1))...)
	near(t, "targets", d.decide(make([]float64, 11)...), .1, .1, .1, .1, .1, .1, .1, .1, .1, .1, 0)
}

func TestAHoldingThatTradesAloneKeepsItsPlace(t *testing.T) {
	away := math.Inf(1)
	d := newDesk("ABC", Ranked, func(s *Settings) { s.Portfolio, s.Top = Top, 1 })
	d.decide(3, 2, 1)
	near(t, "the long", d.decide(3, away, away), .5, 0, -.5)
	near(t, "the short", d.decide(away, away, 1), .5, 0, -.5)
}

func TestTheFirstEntryHasAnATRStop(t *testing.T) {
	s := free
	s.ATRStop = 2
	r := whole(frameOf(t, []bar{flat(100), {100, 101, 99, 100}, {100, 100, 80, 80}}), Sides(s), s, 1)
	near(t, "returns", r.Returns, 0, -.04)
}

func TestLeveredWeightsCanBeSizedBySide(t *testing.T) {
	d := newDesk("ABC", func(Settings) Policy { return Weights() }, func(s *Settings) { s.Portfolio, s.Sizing = Top, InverseVolatility })
	near(t, "targets", d.decide(3, 3, -2), 4, 2, -2)
}
