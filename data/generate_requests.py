#!/usr/bin/env python3
"""Writes an invented web server's log as JSON lines, a few of which are cut short.

With no arguments it is data/requests.jsonl.
"""

import argparse
import json
import random

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"

# Each User-Agent header, with how often it is sent.
AGENTS = {
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/122.0.0.0 Safari/537.36": 30,
    f"Mozilla/5.0 (Linux; Android 10; K) {WEBKIT} Chrome/121.0.0.0 Mobile Safari/537.36": 16,
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/122.0.0.0 Safari/537.36 Edg/122.0.0.0": 9,
    "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.3 Safari/605.1.15": 21,
    "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0": 13,
    "Mozilla/5.0 (compatible; Examplebot/2.1; +https://crawler.example/)": 6,
    "curl/7.88.1": 3,
    None: 2,
}
PATHS = ["/", "/teapots", "/teapots/blue", "/umbrellas", "/basket", "/help"]
BROKEN_SHARE = 0.015


def line(rng: random.Random, number: int) -> str:
    second = 61 * number % (24 * 3600)
    agent = rng.choices(list(AGENTS), list(AGENTS.values()))[0]
    text = json.dumps(
        {
            "time": f"2024-03-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z",
            "path": rng.choice(PATHS),
            "headers": {"user-agent": agent} if agent else {},
        }
    )
    return text[: rng.randrange(10, 60)] if rng.random() < BROKEN_SHARE else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int, nargs="?", default=300, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=404, help="default: %(default)s")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    for number in range(options.lines):
        print(line(rng, number))


if __name__ == "__main__":
    main()
