#!/usr/bin/env python3
"""Writes invented sign-ins, FOLDER/YYYY-MM-DD/logins.tsv: time <tab> user <tab> app.

With no options, the folder is the same as data/logins.
"""

import argparse
import datetime
import random
from pathlib import Path

APPS = ["web", "web", "web", "phone", "phone", "tablet"]
USERS = 150


def day_of_logins(rng: random.Random) -> str:
    """Low user numbers come back often, and high ones seldom."""
    minutes = sorted(rng.randrange(24 * 60) for _ in range(rng.randint(12, 24)))
    return "".join(
        f"{minute // 60:02}:{minute % 60:02}\tu{int(USERS * rng.random() ** 3):03}\t{rng.choice(APPS)}\n"
        for minute in minutes
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--first", type=datetime.date.fromisoformat, default="2024-02-01", help="default: %(default)s"
    )
    parser.add_argument("--days", type=int, default=32, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=2024, help="default: %(default)s")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    for number in range(options.days):
        folder = options.folder / str(options.first + datetime.timedelta(days=number))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "logins.tsv").write_text(day_of_logins(rng))


if __name__ == "__main__":
    main()
