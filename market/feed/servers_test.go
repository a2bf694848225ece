package feed_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

func send(out http.ResponseWriter, value any) { _ = json.NewEncoder(out).Encode(value) }

func number(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return n
}

func (w *world) yahoo(out http.ResponseWriter, r *http.Request) {
	hourly, from, to := r.FormValue("interval") == "1h", number(r, "period1"), number(r, "period2")
	all := w.candles(strings.TrimPrefix(r.URL.Path, "/v8/finance/chart/"), hourly)
	switch {
	case strings.HasPrefix(r.UserAgent(), "Go-http-client"):
		reply(429, "Too Many Requests")(out, r)
		return
	case all == nil:
		reply(404, `{"chart":{"result":null,"error":{"code":"Not Found","description":"No data found, symbol may be delisted"}}}`)(out, r)
		return
	case hourly && from < w.now.Add(-730*day).Unix():
		reply(422, `{"chart":{"result":null,"error":{"description":"The requested range must be within the last 730 days."}}}`)(out, r)
		return
	}
	lists, dividends, splits := map[string][]float64{}, object{}, object{}
	var stamps []int64
	var adjusted []float64
	for i, c := range all {
		stamp := c.start.Unix()
		if stamp < from || stamp >= to && i < len(all)-1 { // the last row may lie past the end
			continue
		}
		stamps, adjusted = append(stamps, stamp), append(adjusted, c.close/c.split*c.payment)
		for k, name := range []string{"open", "high", "low", "close"} {
			lists[name] = append(lists[name], c.prices(1 / c.split)[k])
		}
		lists["volume"] = append(lists["volume"], c.volume*c.split)
		if r.FormValue("events") != "div,splits" || i == 0 || all[i-1].date.Equal(c.date) {
			continue
		}
		if c.date.Equal(w.paidOn) {
			dividends[fmt.Sprint(stamp)] = object{"date": stamp, "amount": all[i-1].close / all[i-1].split / 100}
		}
		if c.date.Equal(w.splitOn) {
			splits[fmt.Sprint(stamp)] = object{"date": stamp, "numerator": 2, "denominator": 1, "splitRatio": "2:1"}
		}
	}
	indicators := object{"quote": []any{lists}}
	if !hourly {
		indicators["adjclose"] = []object{{"adjclose": adjusted}}
	}
	send(out, object{"chart": object{"error": nil, "result": []object{{
		"meta":      object{"gmtoffset": -14400, "exchangeTimezoneName": "America/New_York"},
		"timestamp": stamps, "events": object{"dividends": dividends, "splits": splits}, "indicators": indicators,
	}}}})
}

func (w *world) binance(out http.ResponseWriter, r *http.Request) {
	size := map[string]time.Duration{"1h": time.Hour, "1d": day}[r.FormValue("interval")]
	all := w.candles(r.FormValue("symbol"), size == time.Hour)
	switch {
	case r.URL.Path != "/api/v3/klines" || size == 0 || number(r, "limit") > 1000 || number(r, "startTime") < 0:
		reply(400, `{"code":-1120,"msg":"Invalid interval."}`)(out, r)
		return
	case all == nil:
		reply(400, `{"code":-1121,"msg":"Invalid symbol."}`)(out, r)
		return
	}
	klines := [][]any{}
	for _, c := range all {
		if t := c.start.UnixMilli(); t >= number(r, "startTime") && t <= number(r, "endTime") && len(klines) < int(number(r, "limit")) {
			p := c.prices(1)
			klines = append(klines, []any{
				t, fmt.Sprint(p[0]), fmt.Sprint(p[1]), fmt.Sprint(p[2]), fmt.Sprint(p[3]), fmt.Sprint(c.volume),
				t + size.Milliseconds() - 1, "9180.0", 12, "400.0", "4080.0", "0",
			})
		}
	}
	out.Header().Set("X-MBX-USED-WEIGHT-1M", "2")
	send(out, klines)
}

func (w *world) alpacaRefusal(r *http.Request) http.HandlerFunc {
	end, err := time.Parse(time.RFC3339, r.FormValue("end"))
	switch {
	case r.URL.Path != either(w, "/v2/stocks/bars", "/v1beta3/crypto/us/bars"):
		return reply(404, "Not Found")
	case err != nil || number(r, "limit") > 10000 || w.crypto && r.FormValue("feed")+r.FormValue("adjustment") != "":
		return reply(400, `{"message":"invalid query parameter"}`)
	case w.crypto:
		return nil
	case r.Header.Get("APCA-API-KEY-ID") != keyID || r.Header.Get("APCA-API-SECRET-KEY") != secret:
		return reply(401, "<html>401 Authorization Required</html>")
	case end.After(w.now.Add(-15 * time.Minute)):
		return reply(403, `{"code":42210000,"message":"subscription does not permit querying recent SIP data"}`)
	}
	return nil
}

func (w *world) alpaca(out http.ResponseWriter, r *http.Request) {
	const pageSize = 40 // far short of the limit, which does not make it the last
	if refuse := w.alpacaRefusal(r); refuse != nil {
		refuse(out, r)
		return
	}
	start, _ := time.Parse(time.RFC3339, r.FormValue("start"))
	end, _ := time.Parse(time.RFC3339, r.FormValue("end"))
	hourly, skip := r.FormValue("timeframe") == "1Hour", int(number(r, "page_token"))
	bars, count := map[string][]object{}, 0
	for _, symbol := range slices.Sorted(strings.SplitSeq(r.FormValue("symbols"), ",")) {
		for _, c := range w.candles(symbol, hourly) {
			if !hourly && !w.crypto {
				c.start = time.Date(c.date.Year(), c.date.Month(), c.date.Day(), 0, 0, 0, 0, newYork)
			}
			if c.start.Before(start) || c.start.After(end) {
				continue
			}
			if r.FormValue("adjustment") != "all" {
				c.split, c.payment = 1, 1
			}
			if count++; count > skip && count <= skip+pageSize {
				p := c.prices(c.payment / c.split)
				bars[symbol] = append(bars[symbol], object{"t": c.start.UTC(), "o": p[0], "h": p[1], "l": p[2], "c": p[3], "v": c.volume * c.split, "n": 12, "vw": p[0]})
			}
		}
	}
	var next any
	if count > skip+pageSize {
		next = strconv.Itoa(skip + pageSize)
	}
	send(out, object{"bars": bars, "next_page_token": next})
}

func (w *world) tiingo(out http.ResponseWriter, r *http.Request) {
	all := w.candles(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/tiingo/daily/"), "/prices"), false)
	switch {
	case r.Header.Get("Authorization") != "Token "+secret:
		reply(403, `{"detail":"Invalid token."}`)(out, r)
		return
	case all == nil:
		reply(404, `{"detail":"Error: Ticker not found"}`)(out, r)
		return
	}
	days := []object{}
	for _, c := range all {
		if date := c.date.Format(time.DateOnly); date >= r.FormValue("startDate") && date <= r.FormValue("endDate") {
			raw, p := c.prices(1), c.prices(c.payment/c.split)
			d := object{
				"date": date + "T00:00:00.000Z", "open": raw[0], "high": raw[1], "low": raw[2], "close": raw[3], "volume": c.volume,
				"adjOpen": p[0], "adjHigh": p[1], "adjLow": p[2], "adjClose": p[3], "adjVolume": c.volume * c.split, "divCash": 0, "splitFactor": 1,
			}
			if c.date.Equal(w.splitOn) {
				d["splitFactor"] = 2
			}
			if c.date.Equal(w.paidOn) {
				d["divCash"] = c.close / 99
			}
			days = append(days, d)
		}
	}
	send(out, days)
}
