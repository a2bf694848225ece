package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

const yahooBlockHint = "Yahoo limits and sometimes blocks programs that are not browsers; try later, or use another --source"

var yahoo = service{
	name:    "yahoo",
	baseURL: "https://query2.finance.yahoo.com",
	intervals: map[Interval]string{
		Minute: "1m", 2 * Minute: "2m", 5 * Minute: "5m", 15 * Minute: "15m", 30 * Minute: "30m", Hour: "1h", Daily: "1d",
	},
	perMinute: 120, // Yahoo publishes no limit
	hints: map[int]string{
		http.StatusUnauthorized: yahooBlockHint, http.StatusForbidden: yahooBlockHint, http.StatusTooManyRequests: yahooBlockHint,
	},
	oldest: yahooOldest,
	page:   yahooPage,
}

// yahooDelay is how far Yahoo's quotes may lag an exchange.
const yahooDelay = 30 * time.Minute

// yahooOldest returns the start of the oldest bars that Yahoo keeps. It refuses a
// request that reaches further, so an hour is left for retries and clocks.
func yahooOldest(size Interval, now time.Time) time.Time {
	switch {
	case size == Minute:
		return now.Add(time.Hour - 8*day)
	case size < Hour:
		return now.Add(time.Hour - 60*day)
	case size.intraday():
		return now.Add(time.Hour - 730*day)
	default:
		return dawn
	}
}

func yahooPage(ctx context.Context, c *client, q query, _ string) (rows []row, next string, err error) {
	to := earlier(q.to.Add(time.Duration(q.interval)), q.now) // to the end of the last bar
	err = c.get(ctx, call{
		path: "/v8/finance/chart/" + url.PathEscape(q.symbols[0]),
		query: url.Values{
			"period1": {strconv.FormatInt(q.from.Unix(), 10)}, "period2": {strconv.FormatInt(to.Unix(), 10)},
			"interval": {q.code}, "events": {"div,splits"},
		},
		read: func(body []byte) (err error) {
			var reply struct {
				Chart struct {
					Result []yahooChart
					Error  *struct{ Code string }
				}
			}
			switch err = json.Unmarshal(body, &reply); {
			case err != nil:
				return err
			case reply.Chart.Error != nil && reply.Chart.Error.Code == "Not Found":
				return c.refusal(http.StatusNotFound, body)
			case len(reply.Chart.Result) == 0:
				return errors.New("it holds no chart")
			}
			rows, err = reply.Chart.Result[0].rows(q)
			return err
		},
	})
	// The second is Yahoo's answer for dates before a listing or after a delisting.
	if r := refused(err); r.status == http.StatusNotFound || strings.HasPrefix(r.message, "Data doesn't exist") {
		err = noBars(err)
	}
	return rows, "", err
}

type yahooChart struct {
	Meta struct {
		ExchangeTimezoneName string
		DataGranularity      string
		RegularMarketTime    int64 // of the latest quote
		CurrentTradingPeriod struct{ Regular struct{ Start, End int64 } }
	}
	Timestamp  []*int64
	Events     struct{ Dividends, Splits map[string]yahooEvent }
	Indicators struct {
		Quote    []struct{ Open, High, Low, Close, Volume []*float64 }
		Adjclose []struct{ Adjclose []*float64 }
	}
}

type yahooEvent struct {
	Date                           int64
	Amount, Numerator, Denominator float64
}

func (y *yahooChart) rows(q query) ([]row, error) {
	if len(y.Timestamp) == 0 {
		return nil, nil
	}
	zone, err := y.check(q)
	if err != nil {
		return nil, err
	}
	var (
		rows     []row
		adjusted []float64 // each row's adjusted close
	)
	for i, stamp := range y.Timestamp {
		var values []*float64
		for _, list := range y.lists() {
			values = append(values, element(list, i))
		}
		b := barOf(values[:len(bar{})]...)
		if stamp == nil || math.IsNaN(b[closing]) {
			continue
		}
		at := time.Unix(*stamp, 0).In(zone)
		r := row{symbol: q.symbols[0], start: at, final: y.final(at, q), bar: b}
		if !q.interval.intraday() {
			r.start = dateOf(at)
		} else if i == len(y.Timestamp)-1 && y.isQuote(at, rows, q.interval) {
			continue
		}
		rows, adjusted = append(rows, r), append(adjusted, barOf(values[len(b)])[0])
	}
	adjustForDividends(rows, adjusted, y.attachActions(rows, zone, q.interval))
	return rows, nil
}

// lists returns the standard values and then the adjusted closes. Any may be absent.
func (y *yahooChart) lists() [len(bar{}) + 1][]*float64 {
	var adjusted []*float64
	if len(y.Indicators.Adjclose) > 0 {
		adjusted = y.Indicators.Adjclose[0].Adjclose
	}
	q := y.Indicators.Quote[0]
	return [...][]*float64{q.Open, q.High, q.Low, q.Close, q.Volume, adjusted}
}

func element(list []*float64, i int) *float64 {
	if len(list) == 0 {
		return nil
	}
	return list[i]
}

// check returns the exchange's zone if the chart is whole and is what was asked for.
func (y *yahooChart) check(q query) (*time.Location, error) {
	if len(y.Indicators.Quote) == 0 {
		return nil, errors.New("it has times but no prices")
	}
	for place, list := range y.lists() {
		if len(list) != len(y.Timestamp) && (len(list) > 0 || place == closing) {
			return nil, fmt.Errorf("it has %d times but a list of %d values", len(y.Timestamp), len(list))
		}
	}
	if given, err := ParseInterval(y.Meta.DataGranularity); y.Meta.DataGranularity != "" && (err != nil || given != q.interval) {
		return nil, fmt.Errorf("its bars are %.10s, not %s", y.Meta.DataGranularity, q.interval)
	}
	zone, err := time.LoadLocation(y.Meta.ExchangeTimezoneName)
	if err != nil || y.Meta.ExchangeTimezoneName == "" {
		return nil, errors.New("it names no known time zone")
	}
	return zone, nil
}

// final returns when the bar that Yahoo stamps at a local time is complete.
func (y *yahooChart) final(at time.Time, q query) time.Time {
	session := y.Meta.CurrentTradingPeriod.Regular
	opens, closes := time.Unix(session.Start, 0), time.Unix(session.End, 0)
	today := dateOf(closes.In(at.Location())).Equal(dateOf(at))
	if !q.interval.intraday() {
		midnight := hourOn(at, 24, at.Location())
		if today {
			return earlier(closes.Add(yahooDelay), midnight)
		}
		return midnight
	}
	end := at.Add(time.Duration(q.interval))
	if at.Before(opens) || !at.Before(closes) {
		return end
	}
	end = earlier(end, closes)
	if quoted := y.Meta.RegularMarketTime; quoted != 0 && quoted < end.Unix() {
		return end.Add(yahooDelay) // the quotes have not yet got that far
	}
	return end
}

// isQuote reports whether an intraday chart's last row is only the latest trade:
// off the grid of the rows before it, or at the closing bell.
func (y *yahooChart) isQuote(at time.Time, before []row, size Interval) bool {
	if n := len(before); n > 0 && dateOf(before[n-1].start).Equal(dateOf(at)) && at.Sub(before[n-1].start)%time.Duration(size) != 0 {
		return true
	}
	session := y.Meta.CurrentTradingPeriod.Regular
	closes := time.Unix(session.End, 0).In(at.Location())
	rings := session.End > session.Start && closes.Sub(time.Unix(session.Start, 0)) < day-time.Hour
	return at.Second() != 0 || rings && at.Format(time.TimeOnly) == closes.Format(time.TimeOnly)
}

// attachActions gives each event to the first row on or after its date. It
// returns for each row the factor that its dividends apply to earlier prices.
func (y *yahooChart) attachActions(rows []row, zone *time.Location, size Interval) []float64 {
	factors := slices.Repeat([]float64{1}, len(rows))
	for _, events := range []map[string]yahooEvent{y.Events.Splits, y.Events.Dividends} {
		for _, name := range slices.Sorted(maps.Keys(events)) {
			e := events[name]
			local := time.Unix(e.Date, 0).In(zone)
			start := dateOf(local)
			if size.intraday() {
				start = hourOn(local, 0, zone)
			}
			switch i := sort.Search(len(rows), func(i int) bool { return !rows[i].start.Before(start) }); {
			case i == len(rows):
			case positive(e.Numerator / e.Denominator):
				rows[i].actions = append(rows[i].actions, split(rows[i].start, e.Numerator/e.Denominator))
			case e.Amount > 0:
				paid := dividend(rows[i].start, e.Amount, rows[max(i-1, 0)].bar[closing])
				rows[i].actions = append(rows[i].actions, paid)
				factors[i] *= paid.Price
			}
		}
	}
	return factors
}

// adjustForDividends scales each row, which is already adjusted for splits, to its
// adjusted close. Where that is missing, as it always is within the day, the scale
// follows from a neighbour's and the dividends between them.
func adjustForDividends(rows []row, adjusted, dividends []float64) {
	known := func(i int) bool { return !math.IsNaN(adjusted[i]) && positive(rows[i].bar[closing]) }
	scale, anchored := 1.0, false // ends as that of the last row
	for i := range rows {
		if known(i) {
			scale, anchored = adjusted[i]/rows[i].bar[closing], true
		} else if anchored {
			scale /= dividends[i]
		}
	}
	for i := len(rows) - 1; i >= 0; i-- {
		if known(i) {
			scale = adjusted[i] / rows[i].bar[closing]
		}
		rows[i].scale(scale, 1)
		scale *= dividends[i]
	}
}
