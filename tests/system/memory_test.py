"""Peak memory stays within its promise at the smallest budget, for inputs that make that awkward."""

import resource

from children import ChildTest
from support import SANITIZED

LOAD = "a = LOAD 'in' AS (n:int, key:int, text:chararray);\n"
STORE = "STORE r INTO 'out';"


def limited(kind, mebibytes):
    """What sets a ulimit in the child. Sanitizers cannot start under one."""
    return None if SANITIZED else lambda: resource.setrlimit(kind, (mebibytes << 20,) * 2)


class MemoryTest(ChildTest):
    def write_rows(self, count, length):
        """Nine rows in ten have the key 0."""
        with open(self.folder / "in", "w") as rows:
            for n in range(count):
                rows.write(f"{n}\t{0 if n % 10 else n}\t{n * 7919 % count:0{length}}\n")

    def test_a_giant_bag_is_stored_and_is_sorted_and_flattened(self):
        self.write_rows(150_000, 400)
        self.assert_memory_is_bounded(LOAD + """whole = GROUP a ALL; STORE whole INTO 'whole';
            r = FOREACH whole { sorted = ORDER a BY text; GENERATE FLATTEN(sorted); };""" + STORE)

    def test_a_hot_join_key(self):
        self.write_rows(150_000, 400)
        self.assert_memory_is_bounded(LOAD + """few = FILTER a BY key > 0 OR n < 2;
            r = JOIN few BY key, a BY key;""" + STORE)

    def test_many_sorted_stores(self):
        self.write_rows(150_000, 400)
        stores = (f"STORE (ORDER (FILTER a BY n % 40 == {i}) BY text) INTO 'out/{i}';" for i in range(40))
        self.assert_memory_is_bounded(LOAD + "".join(stores))

    def test_long_lines(self):
        self.write_rows(120, 500_000)
        self.assert_memory_is_bounded(LOAD + "r = ORDER a BY text;" + STORE)

    def test_the_default_budget_fits_within_ulimit(self):
        self.write_rows(300_000, 400)
        script = LOAD + "r = ORDER a BY text;" + STORE
        for kind in resource.RLIMIT_AS, resource.RLIMIT_DATA:
            self.run_script(script, "--overwrite", preexec_fn=limited(kind, 100))
            self.assertEqual(self.stored("out").count(b"\n"), 300_000)

    def test_a_bag_past_the_address_space_names_ulimit(self):
        self.write_rows(200_000, 400)
        self.run_script(LOAD + "r = GROUP a ALL;" + STORE, preexec_fn=limited(resource.RLIMIT_AS, 200))
        if not SANITIZED:
            done = self.trotter("--overwrite", "script.pig", status=2,
                                preexec_fn=limited(resource.RLIMIT_AS, 70))
            self.assertIn("Raise ulimit -v", done.stderr)

    def test_hundreds_of_grouped_stores(self):
        self.write_rows(3000, 40)
        stores = (f"r = FOREACH (GROUP a BY n + {i}) GENERATE group, COUNT(a); STORE r INTO 'out/{i}';"
                  for i in range(500))
        self.assert_memory_is_bounded(LOAD + "".join(stores))
        for i in range(0, 500, 7):
            self.assertEqual(self.stored(f"out/{i}").decode(), "".join(f"{n + i}\t1\n" for n in range(3000)))

    def test_hundreds_of_distinct_counts(self):
        sizes = range(4000, 4200)
        self.write("in", "".join("\t".join(str(n % size) for size in sizes) + "\n" for n in range(5000)))
        self.assert_memory_is_bounded(
            f"a = LOAD 'in' AS ({', '.join(f'c{i}:int' for i in sizes)}); r = FOREACH (GROUP a ALL) {{"
            + "".join(f"d{i} = DISTINCT a.c{i};" for i in sizes)
            + f"GENERATE {', '.join(f'COUNT(d{i})' for i in sizes)}; }};" + STORE)
        self.assertEqual(self.stored("out").decode().split(), list(map(str, sizes)))

    def test_readers_that_wait_for_a_later_pass_get_their_rows_in_order(self):
        self.write_rows(50, 1)
        stores = "".join(f"STORE (FILTER twice BY n >= {i}) INTO 'out/{i}';" for i in range(40))
        self.run_script(LOAD + "b = FOREACH a GENERATE *; twice = UNION a, b;" + stores + """
            STORE (LIMIT twice 1) INTO 'first';
            STORE (JOIN twice BY n, a BY n) INTO 'pairs';""", "--memory", "16M")
        lines = (self.folder / "in").read_bytes().splitlines(keepends=True)
        for i in range(40):
            self.assertEqual(self.stored(f"out/{i}"), b"".join(lines[i:]) * 2)
        self.assertEqual(self.stored("first"), lines[0])
        self.assertEqual(self.stored("pairs").count(b"\n"), 100)
