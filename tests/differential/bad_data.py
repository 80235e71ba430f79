"""Random filters around joins, on bad data, run with and without rewrites.

The bad values are in the untyped field `v`, which conditions convert. The typed fields are clean, as a
LOAD converts a field only in the rows where it is read.
"""

import re
import tempfile
from pathlib import Path
from random import Random

from trial import run_script

KEYS = ["1", "2", "3", "4", "5", "6", ""]
VALUES = ["1", "2", "3", "4", "5", "7", "", "x", "2.5", " 3", "99999999999"]
TESTS = ["{0}v > 2", "(int){0}v < 5", "(double){0}v >= 2.5", "{0}w == 2", "{0}w > 2", "{0}w IS NULL",
         "6 / ({0}w - 2) > 1", "{0}w < {1}w", "(chararray){0}v MATCHES '[1-4]'",
         "SUBSTRING((chararray){0}v, 2, 3) == '5'", "ROUND(1e19 * {0}w) > 0"]
GROUP_TESTS = ["COUNT(b) > 0", "IsEmpty(b)", "NOT IsEmpty(b)", "MAX(b.bw) IS NULL", "COUNT(a) > 3",
               "COUNT(b) > 0 OR COUNT(a) > 17", "MIN(b.bw) < 4"]
GROUP_ITEMS = ["COUNT(a)", "COUNT(d)", "FLATTEN(a)", "FLATTEN(b), AVG(a.aw)", "FLATTEN(b.bw), COUNT(d)"]


def condition(random, tables, depth):
    if depth == 0 or random.random() < 0.2:
        return random.choice(TESTS).format(*random.choices(tables, k=2))
    parts = [condition(random, tables, depth - 1) for _ in range(random.randint(2, 3))]
    return "(%s)" % random.choice([" AND ", " OR "]).join(parts)


def outer(random):
    return random.choice(["", "", "", "LEFT", "RIGHT"])


def joins(random):
    return f"""
        j = JOIN a BY ak {outer(random)}, c BY ck;
        few = FILTER b BY bw != 1;
        k = JOIN j BY {random.choice(["ak", "aw", "ck", "cw"])} {outer(random)}, few BY bk;
        f = FILTER k BY {condition(random, "abc", 2)};
        r = FILTER f BY {condition(random, "abc", 1)};"""


def cogroup(random):
    return f"""
        g = COGROUP a BY ak, b BY bk;
        f = FILTER g BY {random.choice(GROUP_TESTS)};
        p = FOREACH f {{ d = DISTINCT a.aw; GENERATE group AS gk, {random.choice(GROUP_ITEMS)}; }}
        few = FILTER c BY cw > 2;
        r = {random.choice(["JOIN p BY gk, few BY ck", "DISTINCT p"])};"""


def join_with_own_summary(random):
    key = random.choice(["ak", "bk", "bk", "aw"])
    return f"""
        few = FILTER b BY bw != 1;
        j = JOIN a BY ak {outer(random)}, few BY bk;
        g = GROUP j BY {key};
        s = FOREACH g GENERATE group AS sk, MAX(j.aw) AS most;
        again = FILTER a BY {condition(random, "a", 1)};
        r = JOIN {random.choice(["a", "again"])} BY {random.choice(["ak", "aw"])} {outer(random)}, s BY sk;"""


def outcome(folder, *words):
    done = run_script(folder, *words)
    return done.returncode, sorted(re.findall(r"^\(.*|warning: .*", done.stdout.decode(), re.MULTILINE))


def rewrites_difference(seed):
    """None, or the script and what differs."""
    random = Random(seed)
    sizes = {"a": 120, "b": random.randint(1, 5), "c": 12}
    script = "".join(f"{name} = LOAD '{name}' AS ({name}k:int, {name}v, {name}w:int);\n" for name in sizes)
    script += random.choice([joins, joins, cogroup, join_with_own_summary])(random) + "\nDUMP r;\n"
    with tempfile.TemporaryDirectory(prefix="trotter-differential-") as folder:
        Path(folder, "script.pig").write_text(script)
        for name, size in sizes.items():
            rows = ["\t".join(map(random.choice, (KEYS, VALUES, KEYS))) + "\n" for _ in range(size)]
            Path(folder, name).write_text("".join(rows))
        (status, rewritten), (_, plain) = outcome(folder), outcome(folder, "--no-rewrites")
    if status == 0 and rewritten == plain:
        return None
    differing = sorted(set(rewritten) ^ set(plain))
    return "\n".join([f"{script}status {status}; only with or only without rewrites:", *differing[:10]])
