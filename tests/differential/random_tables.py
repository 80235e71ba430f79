"""Random tables, as lines of text and the schema that suits them."""

from values import BOOLEAN, BYTEARRAY, CHARARRAY, DOUBLE, INT, LONG, Field, Type

SMALL_NUMBERS = ["0", "1", "2", "3", "4", "5", "-1", "-2", "7", "10"]
WORDS = ["a", "b", "ab", "abc", "B", "pear", "pearl", "1", "2", "10"]
MAP_KEYS = ["k", "j", "key"]

# The usual cells of each type, and the awkward ones. None holds a bracket, as outputs are parsed.
CELLS = {
    BOOLEAN: (["true", "false"], ["TRUE", "yes", "1"]),
    INT: (SMALL_NUMBERS, ["255", "256", "-256", "-257", "65536", "2147483647", "-2147483648", "2147483648",
                          "007", "+5", " 3", "3.9", "1e3", "x"]),
    LONG: (SMALL_NUMBERS, ["4294967296", "-4294967297", "9223372036854775807", "-9223372036854775808",
                           "9007199254740993", "72057594037927936", "x"]),
    DOUBLE: (["0.0", "1.0", "2", "0.5", "-1.25", "2.5", "3.0", "10.75"],
             ["-0.0", "0.1", "1e10", "1.5E-5", "NaN", "Infinity", "-Infinity", "12345678.5", "x"]),
    CHARARRAY: (WORDS, [" a", "a ", "é", "ß", "日本", "\U0001f416", "a\0", "a\0b", "a\1", "a\2", "\udcff",
                        "'\"", "a long prefix that they share", "a long prefix that they share too",
                        "0123456789a", "0123456789", "x" * 300]),
    BYTEARRAY: (SMALL_NUMBERS[:6] + WORDS[:2],
                ["007", "1.0", "2.5", "9", "10", "é", "\udcfe", "a\0", "true"]),
}
SIMPLE_TYPES = [INT] * 4 + [CHARARRAY] * 3 + [BYTEARRAY] * 2 + [LONG, DOUBLE, BOOLEAN]


def random_type(random, names, depth=0):
    if random.random() > (0.2, 0.15, 0)[depth]:
        return random.choice(SIMPLE_TYPES)
    kind = random.choice(["tuple", "bag", "bag", "map"])
    if kind == "map":
        return Type(kind, (Field(None, random.choice(SIMPLE_TYPES)),))
    width = random.randint(2, 3)
    return Type(kind, tuple(Field(next(names), random_type(random, names, depth + 1)) for _ in range(width)))


def cell_maker(random, type, null_share):
    """A function that gives the cells of one column."""
    if type in CELLS:
        usual, awkward = CELLS[type]
        pool = random.sample(usual, random.randint(2, len(usual)))
        pool += random.sample(awkward, random.choice([0, 0, 1, 3])) + pool[:1] * random.choice([0, 0, 10])
        return lambda: "" if random.random() < null_share else random.choice(pool)
    parts = [cell_maker(random, field.type, null_share) for field in type.fields]

    def row():
        return "(%s)" % ",".join(part() for part in parts)

    def bag():
        return "{%s}" % ",".join(row() for _ in range(random.randint(0, 4)))

    def entries():
        keys = random.sample(MAP_KEYS, random.randint(0, 3))
        return "[%s]" % ",".join(f"{key}#{parts[0]()}" for key in keys)

    whole = {"tuple": row, "bag": bag, "map": entries}[type.kind]
    return lambda: random.choice(["", "", "junk"]) if random.random() < null_share else whole()


def lines_of(random, columns):
    """Some tables get rows that are short or long."""
    rows = list(zip(*columns))
    for index in random.sample(range(len(rows)), len(rows) // 4 if random.random() < 0.3 else 0):
        rows[index] = (*rows[index], "more", "")[:random.randint(1, len(columns) + 2)]
    return ["\t".join(row) for row in rows]


def small_table(random, names):
    fields = tuple(Field(next(names), random_type(random, names)) for _ in range(random.randint(2, 5)))
    count = random.choice([0, 1, 3, 6, 10, 10, 15, 15, 20, 20, 40, 70])
    makers = [cell_maker(random, field.type, random.choice([0, 0.1, 0.3])) for field in fields]
    return fields, lines_of(random, [[make() for _ in range(count)] for make in makers])


def large_table(random, names):
    """Several MiB, mostly in one column of long text, which costs the reference little."""
    count = random.choice([15_000, 30_000])

    def keys(spell):
        spread = random.choice([5, 300, count // 2, count * 2])
        hot_share = random.choice([0, 0, 0.5])
        hot = random.choice(["", spell(1)])
        return [hot if random.random() < hot_share else spell(key)
                for key in random.choices(range(spread), k=count)]

    filler = "." * (random.choice([5, 9]) * 2**20 // count)
    long_text = random.choice([f"%d{filler}", f"{filler}%d"])
    columns = [(INT, keys(str)), (random.choice([LONG, BYTEARRAY, CHARARRAY]), keys(str)),
               (CHARARRAY, [long_text % key for key in random.choices(range(count), k=count)])]
    type = random_type(random, names)
    make = cell_maker(random, type, 0.1)
    columns.append((type, random.choices([make() for _ in range(200)], k=count)))
    random.shuffle(columns)
    fields = tuple(Field(next(names), type) for type, _ in columns)
    return fields, lines_of(random, [cells for _, cells in columns])
