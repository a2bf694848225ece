package feed

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const alpacaKeyHint = "check APCA_API_KEY_ID and APCA_API_SECRET_KEY, and what your plan allows"

var alpaca = service{
	name:    "alpaca",
	baseURL: "https://data.alpaca.markets",
	intervals: map[Interval]string{
		Minute: "1Min", 2 * Minute: "2Min", 3 * Minute: "3Min", 5 * Minute: "5Min", 10 * Minute: "10Min",
		15 * Minute: "15Min", 20 * Minute: "20Min", 30 * Minute: "30Min", Hour: "1Hour", 2 * Hour: "2Hour",
		3 * Hour: "3Hour", 4 * Hour: "4Hour", 6 * Hour: "6Hour", 8 * Hour: "8Hour", 12 * Hour: "12Hour", Daily: "1Day",
	},
	perMinute: 200,
	keys: []key{
		{variable: "APCA_API_KEY_ID", header: "APCA-API-KEY-ID"},
		{variable: "APCA_API_SECRET_KEY", header: "APCA-API-SECRET-KEY"},
	},
	hints:   map[int]string{http.StatusUnauthorized: alpacaKeyHint, http.StatusForbidden: alpacaKeyHint},
	batches: alpacaBatches,
	page:    alpacaPage,
}

// sipDelay is the 15 minutes by which free plans lag, and one for a clock that is fast.
const sipDelay = 16 * time.Minute

func isPair(symbol string) bool { return strings.Contains(symbol, "/") }

func alpacaBatches(symbols []string) [][]string {
	const most = 100 // keeps the address short
	stocks := slices.DeleteFunc(slices.Clone(symbols), isPair)
	pairs := slices.DeleteFunc(slices.Clone(symbols), func(s string) bool { return !isPair(s) })
	return slices.AppendSeq(slices.Collect(slices.Chunk(stocks, most)), slices.Chunk(pairs, most))
}

type alpacaBar struct {
	T             time.Time
	O, H, L, C, V *float64
}

// alpacaPage's cursor is the service's page token.
func alpacaPage(ctx context.Context, c *client, q query, cursor string) (rows []row, next string, err error) {
	request := call{path: "/v1beta3/crypto/us/bars", query: url.Values{
		"symbols": {strings.Join(q.symbols, ",")}, "timeframe": {q.code}, "limit": {"10000"},
	}}
	// To the end of the last bar, which might otherwise be cut short.
	start, end := later(q.from, time.Unix(0, 0)), earlier(q.to.Add(time.Duration(q.interval)), q.now)
	if !isPair(q.symbols[0]) {
		request.path, request.keyed = "/v2/stocks/bars", true
		request.query.Set("adjustment", "all")
		request.query.Set("feed", "sip")
		end = earlier(end, q.now.Add(-sipDelay))
	}
	if end.Before(start) {
		return nil, "", nil
	}
	request.query.Set("start", start.UTC().Format(time.RFC3339))
	request.query.Set("end", end.UTC().Format(time.RFC3339))
	if cursor != "" {
		request.query.Set("page_token", cursor)
	}
	request.read = func(body []byte) (err error) {
		rows, next, err = readAlpaca(body, q.interval)
		return err
	}
	err = c.get(ctx, request)
	return rows, next, err
}

func readAlpaca(body []byte, size Interval) (rows []row, next string, err error) {
	var reply struct {
		Bars json.RawMessage
		Next string `json:"next_page_token"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, "", err
	}
	if reply.Bars == nil {
		return nil, "", errors.New("it has no bars")
	}
	var (
		bySymbol map[string][]alpacaBar
		none     []struct{} // an empty list is one way of saying that there are no bars
	)
	if err := json.Unmarshal(reply.Bars, &bySymbol); err != nil && (json.Unmarshal(reply.Bars, &none) != nil || len(none) > 0) {
		return nil, "", err
	}
	for symbol, bars := range bySymbol {
		for _, b := range bars {
			rows = append(rows, b.row(symbol, size))
		}
	}
	return rows, reply.Next, nil
}

func (b alpacaBar) row(symbol string, size Interval) row {
	r := row{symbol: symbol, start: b.T.UTC(), final: b.T.Add(time.Duration(size)), bar: barOf(b.O, b.H, b.L, b.C, b.V)}
	switch {
	case size.intraday():
	case !isPair(symbol):
		r.start = dateOf(r.start) // New York's midnight is early on the same date in UTC
		r.final = afterHoursEnd(r.start)
	case !r.start.Equal(dateOf(r.start)):
		// A day that starts at some local midnight: the date is the one that holds
		// most of it, and it may last 25 hours.
		r.start, r.final = dateOf(r.start.Add(day/2)), r.final.Add(time.Hour)
	}
	if !isPair(symbol) {
		r.final = r.final.Add(sipDelay)
	}
	return r
}
