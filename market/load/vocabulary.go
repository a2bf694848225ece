package load

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/market"
)

// Role is what a column is taken for.
type Role string

// The roles. All but the last two can be assigned in [Settings.Columns].
const (
	RoleTime     Role = "time"
	RoleClock    Role = "clock" // the time of day, beside a column of dates
	RoleSymbol   Role = "symbol"
	RoleOpen     Role = market.Open
	RoleHigh     Role = market.High
	RoleLow      Role = market.Low
	RoleClose    Role = market.Close
	RoleVolume   Role = market.Volume
	RoleAdjusted Role = "adj_close"
	RoleDividend Role = "dividend"
	RoleSplit    Role = "split"
	RoleOwn      Role = "own" // kept under its name, and used only where asked for
	RoleIgnored  Role = "ignored"

	roleWeight Role = "weight"
	roleScore  Role = "score"
)

var (
	barRoles   = []Role{RoleOpen, RoleHigh, RoleLow, RoleClose, RoleVolume, RoleAdjusted, RoleDividend, RoleSplit}
	assignable = append([]Role{RoleTime, RoleClock, RoleSymbol}, barRoles...)
)

// names lists, in the form that [fold] gives, what each role is called. Where a
// table has several of a role's names, the earliest here wins.
var names = map[Role]string{
	RoleTime: "date datetime tradedate tradingdate tradingday opentime timeopen starttime windowstart time timestamp " +
		"eventdatetime datetimeutc dateutc gmttime localtime observationdate unix unixtime unixtimestamp epoch ts dt t " +
		"day week month period year yyyymmdd bartime datum data fecha tarih dato paivamaara ngay tanggal дата " +
		"日期 交易日期 交易日 时间 時間 日付 日時 날짜 일자 closetime timeclose endtime",
	RoleClock: "time timeofday clock hour zeit uhrzeit heure hora ora tijd saat czas время 时间 時間 時刻 시간",
	RoleSymbol: "symbol ticker stocksymbol tickersymbol tradingsymbol tscode stockcode instrument pair code sym ric " +
		"asset security stock permno isin secid symbols tickers simbolo symbole kurzel ativo codigo тикер " +
		"股票代码 证券代码 代码 代碼 銘柄コード コード 종목코드",
	RoleOpen: "open openprice opening openingprice priceopen pxopen opnpric openprc first eroffnung eroeffnung eroffnungskurs erster " +
		"ouverture ouv apertura abertura otwarcie acilis oppning openingskoers открытие открытия откр " +
		"开盘 开盘价 開盤 開盤價 始値 시가 o adjopen adjustedopen",
	RoleHigh: "high highprice highest pricehigh pxhigh hghpric max maximum hoch tageshoch hochst hochstkurs plushaut haut " +
		"maximo maxima massimo najwyzszy yuksek enyuksek hogsta hoog максимум максимальная макс 最高 最高价 最高價 高値 고가 h adjhigh adjustedhigh",
	RoleLow: "low lowprice lowest pricelow pxlow lwpric min minimum tief tagestief tiefst tiefstkurs plusbas bas " +
		"minimo minima najnizszy dusuk endusuk lagsta laag минимум минимальная мин 最低 最低价 最低價 安値 저가 l adjlow adjustedlow",
	RoleClose: "close closeprice closing closingprice priceclose closelast pxlast clspric schluss schlusskurs " +
		"cloture clot fermeture cierre fechamento chiusura zamkniecie kapanis stangning slot slotkoers закрытие закрытия " +
		"收盘 收盘价 收盤 收盤價 終値 종가 last lastprice price settle settlement ltp prc nav zuletzt letzter kurs " +
		"dernier cours ultimo precio preco prezzo ostatnio simdi senaste laatste цена c",
	RoleVolume: "volume vol totalvolume tradedvolume volumetraded basevolume realvolume pxvolume sharestraded noofshares " +
		"totaltradedquantity tottrdqty ttltradgvol volumefrom stuck stucke stuecke volumen nombredetitres volumi wolumen hacim islemhacmi hac volym объем " +
		"成交量 成交股數 出来高 売買高 거래량 v tickvol tickvolume quantity qty adjvolume adjustedvolume",
	RoleAdjusted: "adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice adjustedclosingprice " +
		"adjusted adjprice adjustedprice cierreajustado fechamentoajustado clotureajustee 调整后收盘价 調整後終値 終値調整値 수정종가",
	RoleDividend: "dividend dividends dividendamount divcash exdividend cashdividend dividende dividendo dividendos",
	RoleSplit:    "split splits stocksplits stocksplit splitcoefficient splitfactor splitratio",
	roleWeight:   "weight weights targetweight position positions target exposure allocation signal w",
	roleScore:    "score scores prediction predicted pred forecast alpha yhat",
}

var ranks = func() map[Role]map[string]int {
	ranks := map[Role]map[string]int{}
	for role, list := range names {
		ranks[role] = map[string]int{}
		for i, name := range strings.Fields(list) {
			ranks[role][norm.NFKD.String(name)] = i + 1
		}
	}
	return ranks
}()

// words splits a name at everything but letters, digits and percent signs.
func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '%'
	})
}

// fold reduces a name to small letters and digits, without accents, numbering
// as in "1. open", or a unit in brackets. A phrase such as "Precio de cierre"
// comes down to the word that names its part of the bar.
func fold(name string) string {
	if number, rest, ok := strings.Cut(name, ". "); ok && len(number) <= 2 && strings.ContainsAny(number, "123456789") {
		name = rest
	}
	if at := strings.IndexAny(name, "([（"); at > 0 && !strings.Contains(name, "%") && !isDerived(words(name[at:])) {
		name = name[:at]
	}
	parts := words(name)
	for i, word := range parts {
		parts[i] = foldWord(word)
	}
	if len(parts) > 1 && hasAny(parts, foreignPrices) {
		rest := slices.DeleteFunc(slices.Clone(parts), func(word string) bool { return hasAny([]string{word}, foreignPrices+articles) })
		core := strings.Join(rest, "")
		if len(core) > 2 && slices.ContainsFunc(barRoles, func(role Role) bool { return ranks[role][core] > 0 }) {
			return core
		}
	}
	return strings.Join(parts, "")
}

const (
	foreignPrices = "precio preco prezzo cours prix kurs koers cena fiyat fiyati цена"
	articles      = " de del di d du le la"
)

func foldWord(word string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ı':
			return 'i'
		case unicode.Is(unicode.Mn, r) && r < 0x3000:
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
}

// rank says how good a name is for a role: 1 is best, and 0 means not at all.
func rank(role Role, name string) int { return ranks[role][fold(name)] }

// isKnown reports whether a name belongs to some role.
func isKnown(name string) bool {
	folded := fold(name)
	for _, known := range ranks {
		if known[folded] > 0 {
			return true
		}
	}
	return false
}

// derived are the words that make "close" or "volume" the name of something else.
var derived = strings.Fields("prev previous pre prior yesterday next future tomorrow lag lead shift ma sma ema wma avg average " +
	"mean std change chg pct percent ret return returns log diff ratio spread weighted time date interest int norm scaled " +
	"pred predicted forecast target adj adjusted unadjusted 52w 52 week day year ytd to buy sell taker quote up down % rsi z")

func isDerived(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(derived, strings.ToLower(word)) })
}

// splitQualified takes a name such as "AAPL.Open", "Volume BTC" or
// "('Close', 'EFA')" apart into a role's name and the rest.
func splitQualified(name string) (base, qualifier string, ok bool) {
	if match := quoteSide().FindStringSubmatch(name); match != nil {
		return match[2], match[1], true
	}
	parts := words(name)
	for length := min(2, len(parts)-1); length >= 1; length-- {
		head, tail := parts[:length], parts[len(parts)-length:]
		if base := strings.Join(head, ""); isBarName(base) && !isDerived(parts[length:]) {
			last := head[length-1]
			return base, trimQualifier(name[strings.Index(name, last)+len(last):]), true
		}
		if base := strings.Join(tail, ""); isBarName(base) && !isDerived(parts[:len(parts)-length]) {
			return base, trimQualifier(name[:strings.LastIndex(name, tail[0])]), true
		}
	}
	return "", "", false
}

// quoteSide matches the way in which currency brokers name prices: BidOpen, mid_c.
var quoteSide = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(bid|ask|mid)[ _.]?(o|h|l|c|open|high|low|close)$`)
})

func trimQualifier(s string) string { return strings.Trim(s, ` _.,:-'"()[]`) }

// isBarName accepts only names long enough not to be part of a ticker, as in BRK.C.
func isBarName(name string) bool {
	return len(name) > 2 && slices.ContainsFunc(barRoles, func(role Role) bool { return rank(role, name) > 0 })
}

// nameParts returns the words and numbers of a name such as fwdReturn5, in small letters.
func nameParts(column string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range column {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return words(spaced.String())
}

// NamesTheFuture reports whether a column's name says that it holds something
// from after its bar, such as next_frame_price, fwd_return or buy_or_sell.
func NamesTheFuture(column string) bool {
	parts := nameParts(column)
	has := func(list string) bool { return hasAny(parts, list) }
	// A forward P/E, a price target or the days to the next earnings are known today.
	return has("tomorrow tomorrows tmrw ahead lookahead label labels nextday nextclose nextopen nextreturn") ||
		has("next future lead") && !has("earnings dividend expiry expiration meeting funding until basis") && len(parts) > 1 ||
		has("forward fwd") && has("return returns ret close price change move direction vol volatility") ||
		has("target") && !has("analyst analysts consensus rate") && !slices.Equal(parts, []string{"price", "target"}) ||
		slices.Contains([]string{"buyorsell", "buysell", "buyholdsell", "y", "next", "future"}, strings.Join(parts, ""))
}
