package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
)

const (
	tiingoKeyHint   = "check TIINGO_API_KEY"
	tiingoQuotaHint = "if your plan's quota is used up, try again in an hour"
)

var tiingo = service{
	name:      "tiingo",
	baseURL:   "https://api.tiingo.com",
	intervals: map[Interval]string{Daily: "daily"},
	perMinute: 150, // the quotas depend on the plan, so the service is left to announce them
	keys:      []key{{variable: "TIINGO_API_KEY", header: "Authorization", prefix: "Token "}},
	hints: map[int]string{
		http.StatusUnauthorized: tiingoKeyHint, http.StatusForbidden: tiingoKeyHint,
		http.StatusTooManyRequests: tiingoQuotaHint, http.StatusOK: tiingoQuotaHint,
	},
	page: tiingoPage,
}

func tiingoPage(ctx context.Context, c *client, q query, _ string) (rows []row, next string, err error) {
	err = c.get(ctx, call{
		path:  "/tiingo/daily/" + url.PathEscape(q.symbols[0]) + "/prices",
		query: url.Values{"startDate": {q.from.Format(time.DateOnly)}, "endDate": {q.to.Format(time.DateOnly)}},
		keyed: true,
		read: func(body []byte) (err error) {
			// A spent quota can come as a success, and asking again does not help.
			if bytes.Contains(body, []byte("You have run over")) || bytes.Contains(body, []byte(`"detail"`)) {
				return c.refusal(http.StatusOK, body)
			}
			rows, err = readTiingo(body, q.symbols[0])
			return err
		},
	})
	if refused(err).status == http.StatusNotFound {
		err = noBars(err)
	}
	return rows, "", err
}

func readTiingo(body []byte, symbol string) ([]row, error) {
	var days []struct {
		Date                                          string
		AdjOpen, AdjHigh, AdjLow, AdjClose, AdjVolume *float64
		Close, DivCash, SplitFactor                   float64
	}
	if err := json.Unmarshal(body, &days); err != nil {
		return nil, err
	}
	rows := make([]row, len(days))
	for i, d := range days {
		date, err := time.Parse(time.DateOnly, d.Date[:min(len(d.Date), len(time.DateOnly))])
		if err != nil {
			return nil, errors.New("a row lacks its date")
		}
		r := row{symbol: symbol, start: date, final: afterHoursEnd(date), bar: barOf(d.AdjOpen, d.AdjHigh, d.AdjLow, d.AdjClose, d.AdjVolume)}
		if d.SplitFactor > 0 && d.SplitFactor != 1 {
			r.actions = append(r.actions, split(date, d.SplitFactor))
		}
		if d.DivCash > 0 {
			r.actions = append(r.actions, dividend(date, d.DivCash, d.Close+d.DivCash))
		}
		rows[i] = r
	}
	return rows, nil
}
