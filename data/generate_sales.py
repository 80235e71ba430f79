#!/usr/bin/env python3
"""Prints the invented sales of three garden shops, as a spreadsheet would save them.

With no options, the output is the same as data/sales.csv.
"""

import argparse
import csv
import datetime
import random
import sys

SHOPS = ["east", "east", "east", "north", "north", "west"]
PRICES = {"bulbs": 4.25, "gloves": 7.5, "hose, 20 m": 24.0, "rake": 15.75, "saw, fine": 19.5, "seeds": 2.25}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=200, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["date", "shop", "item", "units", "unit price ($)"])
    for row in range(options.rows):
        day = datetime.date(2024, 3, 1) + datetime.timedelta(days=row * 92 // options.rows)
        item = rng.choice(list(PRICES))
        units = rng.randint(1, 6) if rng.random() > 0.02 else "NA"
        out.writerow([day, rng.choice(SHOPS), item, units, f"{PRICES[item]:.2f}"])


if __name__ == "__main__":
    main()
