"""Writes talib.csv: made-up bars, and TA-Lib's value for each expression in the header.

    python make_talib.py > talib.csv
"""
import csv
import sys

import numpy as np
import talib

BARS = 130
random = np.random.default_rng(1)
# Eighths are exact in binary, so ties are common and free of rounding.
c = np.round(8 * (50 + np.cumsum(random.normal(0, 0.4, BARS)))) / 8
h = c + random.integers(0, 5, BARS) / 8
l = c - random.integers(1, 5, BARS) / 8
v = random.integers(100, 1000, BARS).astype(float)

columns = {"high": h, "low": l, "close": c, "volume": v}


def add(names: str, arguments: object, values: np.ndarray | tuple[np.ndarray, ...]) -> None:
    for name, value in zip(names.split(), values if isinstance(values, tuple) else [values]):
        columns[f"{name}({arguments})"] = value


for name, function, inputs, usual in [
    ("sma", "SMA", [c], 20), ("ema", "EMA", [c], 20), ("wma", "WMA", [c], 20), ("kama", "KAMA", [c], 30),
    ("rsi", "RSI", [c], 14), ("roc", "ROC", [c], 10), ("mom", "MOM", [c], 10), ("ret", "ROCP", [c], 1),
    ("stddev", "STDDEV", [c], 20), ("variance", "VAR", [c], 20), ("trix", "TRIX", [c], 15),
    ("slope", "LINEARREG_SLOPE", [c], 14), ("sum", "SUM", [c], 20), ("highest", "MAX", [c], 20),
    ("lowest", "MIN", [c], 20), ("atr", "ATR", [h, l, c], 14), ("adx", "ADX", [h, l, c], 14),
    ("cci", "CCI", [h, l, c], 20), ("willr", "WILLR", [h, l, c], 14), ("mfi", "MFI", [h, l, c, v], 14),
    ("aroon_down aroon_up", "AROON", [h, l], 25),
]:
    add(name, "", getattr(talib, function)(*inputs, usual))
    add(name, 5, getattr(talib, function)(*inputs, 5))

add("macd macd_signal macd_hist", "", talib.MACD(c, 12, 26, 9))
add("macd macd_signal macd_hist", "3, 10, 4", talib.MACD(c, 3, 10, 4))
add("bb_upper bb_middle bb_lower", "", talib.BBANDS(c, 20, 2, 2))
add("bb_upper", "7, 1.5", talib.BBANDS(c, 7, 1.5, 1.5)[0])
add("stoch_k stoch_d", "", talib.STOCH(h, l, c, 14, 3, 0, 3, 0))
add("stoch_k stoch_d", "5, 2, 4", talib.STOCH(h, l, c, 5, 2, 0, 4, 0))
add("obv", "", talib.OBV(c, v))
add("typical", "", talib.TYPPRICE(h, l, c))
add("true_range", "", talib.TRANGE(h, l, c))
add("linearreg_slope", "volume, 2", talib.LINEARREG_SLOPE(v, 2))
add("ema", "rsi(14), 9", talib.EMA(talib.RSI(c, 14), 9))
add("lowest", "mom(3), 8", talib.MIN(talib.MOM(c, 3), 8))

out = csv.writer(sys.stdout, lineterminator="\n")
out.writerow(columns)
out.writerows(["" if np.isnan(x) else f"{x:.10g}" for x in row] for row in zip(*columns.values()))
