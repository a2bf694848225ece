package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

var binance = service{
	name:    "binance",
	baseURL: "https://data-api.binance.vision",
	intervals: map[Interval]string{
		Minute: "1m", 3 * Minute: "3m", 5 * Minute: "5m", 15 * Minute: "15m", 30 * Minute: "30m",
		Hour: "1h", 2 * Hour: "2h", 4 * Hour: "4h", 6 * Hour: "6h", 8 * Hour: "8h", 12 * Hour: "12h", Daily: "1d",
	},
	perMinute: 2500, // each weighs 2 of the 6000 allowed
	hints: map[int]string{
		http.StatusForbidden:                  "Binance's firewall blocked the request",
		http.StatusTeapot:                     "Binance has banned this address for 2 minutes to 3 days, and asking again prolongs that",
		http.StatusUnavailableForLegalReasons: "this host does not serve your country",
	},
	spent: binanceSpent,
	page:  binancePage,
}

func binanceSpent(reply http.Header) bool {
	const nearlyAll = 5900
	used, _ := strconv.ParseUint(reply.Get("X-MBX-USED-WEIGHT-1M"), 10, 32) // 0 if absent, the largest if too large
	return used >= nearlyAll
}

// binancePage's cursor is the first open time that is still wanted, in milliseconds.
func binancePage(ctx context.Context, c *client, q query, cursor string) (rows []row, next string, err error) {
	const limit, unknownSymbol = 1000, "-1121"
	err = c.get(ctx, call{
		path: "/api/v3/klines",
		query: url.Values{
			"symbol":    {strings.NewReplacer("/", "", "-", "").Replace(q.symbols[0])},
			"interval":  {q.code},
			"startTime": {cmp.Or(cursor, strconv.FormatInt(max(q.from.UnixMilli(), 0), 10))},
			// One more, in case the end is exclusive.
			"endTime": {strconv.FormatInt(max(q.to.UnixMilli(), 0)+1, 10)},
			"limit":   {strconv.Itoa(limit)},
		},
		read: func(body []byte) (err error) {
			rows, err = readKlines(body, q.symbols[0])
			return err
		},
	})
	if refused(err).code == unknownSymbol {
		return nil, "", noBars(err)
	}
	if err != nil || len(rows) == 0 {
		return nil, "", err
	}
	// Only the times tell the end: nothing promises that other pages are full.
	if last := rows[len(rows)-1]; !last.final.After(q.to) {
		next = strconv.FormatInt(last.start.UnixMilli()+1, 10)
	}
	return rows, next, nil
}

func readKlines(body []byte, symbol string) ([]row, error) {
	var klines [][7]json.Number // open time, open, high, low, close, volume, close time
	if err := json.Unmarshal(body, &klines); err != nil {
		return nil, err
	}
	rows := make([]row, len(klines))
	for i, k := range klines {
		opened, err := k[0].Int64()
		closed, closeErr := k[6].Int64()
		if err != nil || closeErr != nil {
			return nil, errors.New("a candle lacks its times")
		}
		rows[i] = row{symbol: symbol, start: time.UnixMilli(opened).UTC(), final: time.UnixMilli(closed + 1)}
		for place := range rows[i].bar {
			if rows[i].bar[place], err = k[1+place].Float64(); err != nil {
				return nil, errors.New("a candle lacks a price or its volume")
			}
		}
	}
	return rows, nil
}
