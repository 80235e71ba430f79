#!/usr/bin/env python3
"""Writes an invented search log: user <tab> YYMMDDHHMMSS <tab> query.

The same arguments always give the same log. With none, it is data/queries.log.
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence

DAY = "970916"

# How busy each hour of the day is.
TRAFFIC = [4, 3, 2, 2, 2, 3, 5, 8, 10, 10, 10, 11, 12, 11, 10, 10, 10, 11, 12, 12, 12, 11, 9, 6]

# What people look for far more often at one hour than at the others.
PEAKS = {
    2: ["cannot sleep"],
    6: ["weather forecast"],
    7: ["traffic report", "train times"],
    9: ["stock quotes"],
    12: ["lunch menu", "pizza delivery"],
    15: ["homework help"],
    17: ["dinner recipes"],
    19: ["movie times"],
    22: ["football scores"],
}

SUBJECTS = """
    flights hotels maps music lyrics games jobs news books cars bicycles guitars cameras printers
    modems software shareware screensavers fonts clipart gardens roses puppies kittens horses
    aquariums camping hiking sailing fishing chess crosswords knitting pottery astronomy dinosaurs
    volcanoes glaciers castles museums libraries universities scholarships mortgages insurance
    apartments furniture antiques stamps coins comics cartoons poetry jazz opera tennis cycling
    marathon yoga coffee bread cheese genealogy dictionary encyclopedia postcards lighthouses
""".split()
QUALITIES = "cheap free used new best local rare vintage online small classic French Italian".split()
ASPECTS = "reviews prices history pictures clubs guide FAQ repair lessons catalog".split()
PLACES = "Boston Denver Toronto London Dublin Sydney Lisbon Kyoto Oslo Chicago".split()


def pick(rng: random.Random, choices: Sequence[str]) -> str:
    """Favours the first choices, as real searches favour a few words."""
    return choices[int(len(choices) * rng.random() ** 1.5)]


def everyday_query(rng: random.Random) -> str:
    words = [pick(rng, SUBJECTS)]
    if rng.random() < 0.35:
        words.insert(0, pick(rng, QUALITIES))
    if rng.random() < 0.3:
        words.append(pick(rng, ASPECTS))
    if rng.random() < 0.15:
        words.append(pick(rng, PLACES))
    style = rng.random()
    if style < 0.05:
        return " ".join("+" + word for word in words)
    if style < 0.1:
        return '"' + " ".join(words) + '"'
    if style < 0.14:
        return " ".join(words).upper()
    return " ".join(words)


def query(rng: random.Random, hour: int) -> str:
    kind = rng.random()
    if kind < 0.08:
        return ""
    if kind < 0.12:
        return pick(rng, ["www.", "http://", "http://www."]) + pick(rng, SUBJECTS) + ".example"
    if kind < 0.22:
        return pick(rng, PEAKS[rng.choice(list(PEAKS))])
    if kind < 0.4 and hour in PEAKS:
        return pick(rng, PEAKS[hour])
    return everyday_query(rng)


def session(rng: random.Random) -> Iterator[str]:
    """One user's visit. Asking for the next page of results repeats the query."""
    user = f"{rng.getrandbits(64):016X}"
    second = 3600 * rng.choices(range(24), TRAFFIC)[0] + rng.randrange(3600)
    text = query(rng, second // 3600)
    while second < 24 * 3600:
        yield f"{user}\t{DAY}{second // 3600:02}{second // 60 % 60:02}{second % 60:02}\t{text}\n"
        if rng.random() < 0.4:
            return
        second += rng.randrange(5, 180)
        if rng.random() < 0.65:
            text = query(rng, second // 3600)


def log(seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    while True:
        yield from session(rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int, nargs="?", default=4000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1997, help="default: %(default)s")
    options = parser.parse_args()
    sys.stdout.writelines(line for _, line in zip(range(options.lines), log(options.seed)))


if __name__ == "__main__":
    main()
