"""Repeats rank.pig until the ranks settle: trotter pagerank.py LINKS FOLDER"""

import os
import sys

from trotter.scripting import Pig

if len(sys.argv) != 3:
    sys.exit(__doc__)
before, folder = sys.argv[1:]
one_round = Pig.compileFromFile(os.path.join(os.path.dirname(__file__), "rank.pig"))

for number in range(1, 51):
    stats = one_round.bind({"before": before, "after": f"{folder}/{number}"}).runSingle()
    if not stats.isSuccessful():
        sys.exit(2)
    before = f"{folder}/{number}/ranks"
    if float(stats.result("change").iterator().next().get(0)) < 0.001:
        break

print(f"{number} rounds")
for page, _, rank in stats.result("ranks").iterator():
    print(f"{page:8}{float(rank):.2f}")
