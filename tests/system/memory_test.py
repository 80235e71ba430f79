"""Peak memory stays within its promise at the smallest budget, for inputs that make that awkward."""

from children import ChildTest

LOAD = "a = LOAD 'in' AS (n:int, key:int, text:chararray);\n"
STORE = "STORE r INTO 'out';"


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
