"""An outside strategy for assay to judge: hold each symbol while it is above its average.

    assay run META.csv --command 'python3 examples/trend.py' --trained-until never

Bars arrive on standard input, oldest first. Each weight is printed before the
next bar is read, so it cannot depend on the future.
"""

import csv
import sys
from collections import deque
from itertools import groupby
from operator import itemgetter
from statistics import fmean

WINDOW = 50


def main() -> None:
    """Read bars, and print the weight decided at each one's close."""
    closes: dict[str, deque[float]] = {}
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["time", "symbol", "weight"])
    for time, group in groupby(csv.DictReader(sys.stdin), itemgetter("time")):
        bars = list(group)
        for bar in bars:
            recent = closes.setdefault(bar["symbol"], deque(maxlen=WINDOW))
            recent.append(float(bar["close"]))
            rising = len(recent) == WINDOW and recent[-1] > fmean(recent)
            out.writerow([time, bar["symbol"], 1 / len(bars) if rising else 0])


if __name__ == "__main__":
    main()
