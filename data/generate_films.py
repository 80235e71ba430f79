#!/usr/bin/env python3
"""Writes invented films, or the invented artists who made them, as JSON lines.

With no options, the two kinds are data/films.jsonl and data/artists.jsonl.
"""

import argparse
import json
import random

Record = dict[str, object]

GIVEN_NAMES = "Ottoline Barnaby Zephyrine Ignatius Philomena Crispin Éloïse Thaddeus".split()
FAMILY_NAMES = """
    Quillwhistle Fogbottle Marmaladine Thimblewick Puddlesworthy Snorkelby Wobblecombe Crumpetson
""".split()
HEROES = "Umbrellas Teapots Walruses Accordions Turnips Cuckoos Galoshes Dumplings".split()
SETTINGS = ["of Neptune", "in Arrears", "at Low Tide", "on Probation", "by Parcel Post", "Under Oath"]
ROLES = "Ferryman Inspector Beekeeper Duchess Stowaway Cartographer Ghost Understudy".split()
GENRES = "comedy drama musical western".split()


def artists(rng: random.Random) -> list[Record]:
    names = zip(GIVEN_NAMES, rng.sample(FAMILY_NAMES, len(GIVEN_NAMES)))
    return [
        {"id": f"a{number}", "name": f"{given} {family}", "born": rng.randrange(1940, 1995)}
        for number, (given, family) in enumerate(names, 1)
    ]


def films(rng: random.Random, people: list[Record]) -> list[Record]:
    """The first three artists direct. The first never acts, and the last has had no work yet."""
    return [
        {
            "id": f"f{number}",
            "title": f"{hero} {rng.choice(SETTINGS)}",
            "year": rng.randrange(2019, 2023),
            "genre": rng.choice(GENRES),
            "director": {key: people[number % 3][key] for key in ("id", "name")},
            "actors": [
                {"id": actor["id"], "role": role}
                for actor, role in zip(rng.sample(people[1:-1], rng.randint(1, 3)), rng.sample(ROLES, 3))
            ],
        }
        for number, hero in enumerate(rng.sample(HEROES, 6), 1)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["films", "artists"])
    parser.add_argument("--seed", type=int, default=1895, help="default: %(default)s")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    people = artists(rng)
    for record in people if options.kind == "artists" else films(rng, people):
        print(json.dumps(record))


if __name__ == "__main__":
    main()
