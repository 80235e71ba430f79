"""A script with its inputs, and the judgement of what a run of it stored."""

import collections
import itertools

from relations import lineage
from values import Unspecified, encode, holds, members, text_of

LONGEST_SHOWN = 300


def has_unordered_bag(type):
    return holds(type, lambda part: not part.ordered)


def standard_form(text, sorts_bags):
    """Sorts the entries of maps, and those of bags if asked."""
    if text[:1] + text[-1:] not in ("()", "{}", "[]"):
        return text
    parts = [standard_form(part, sorts_bags) for part in members(text)]
    if text[0] == "[" or (text[0] == "{" and sorts_bags):
        parts.sort()
    return text[0] + ",".join(parts) + text[-1]


def standard_lines(relation, lines):
    """Takes out whatever order is not promised."""
    loose = [has_unordered_bag(field.type) for field in relation.fields or ()]

    def standard(line):
        cells = zip(line.split("\t"), itertools.chain(loose, itertools.repeat(True)))
        return "\t".join(itertools.starmap(standard_form, cells))

    lines = [standard(line) if "{" in line or "[" in line else line for line in lines]
    return lines if relation.ordered else sorted(lines)


def describe_difference(expected, actual):
    wanted, got = collections.Counter(expected), collections.Counter(actual)
    if wanted == got:
        row = next(i for i in range(len(expected)) if expected[i] != actual[i])
        return f"the order differs from row {row + 1} on, which should be {expected[row][:LONGEST_SHOWN]!r}"
    notes = [f"{len(actual)} rows for {len(expected)}"]
    for word, lines in (("missing", wanted - got), ("surplus", got - wanted)):
        notes += [f"{word} {line[:LONGEST_SHOWN]!r}" for line in itertools.islice(lines, 2)]
    return "\n  ".join(notes)


class Pipeline:
    def __init__(self, stored, evaluation):
        self.stored = stored
        self.evaluation = evaluation
        self.lines = {}

    def script(self):
        statements = list(dict.fromkeys(relation.statement for relation in lineage(self.stored)))
        statements += [f"STORE {relation.alias} INTO 'out/{relation.alias}';" for relation in self.stored]
        return "\n".join(statements) + "\n"

    def tables(self):
        script = self.script()
        return {name: lines for name, lines in self.evaluation.tables.items() if f"'{name}'" in script}

    def expected(self, relation):
        if relation not in self.lines:
            self.lines[relation] = ["\t".join(map(text_of, row)) for row in self.evaluation.rows(relation)]
        return self.lines[relation]

    def is_specified(self):
        try:
            for relation in self.stored:
                self.expected(relation)
        except Unspecified:
            return False
        return True

    def leaves_order_open(self):
        def is_open(relation):
            types = [field.type for field in relation.fields or ()]
            return not relation.ordered or any(map(has_unordered_bag, types))

        return any(map(is_open, self.stored))

    def write(self, folder):
        """Each file is a slice for a thread, so some tables are cut into several."""
        (folder / "script.pig").write_bytes(encode(self.script()))
        for name, lines in self.tables().items():
            parts = {name: lines}
            if len(lines) % 3 == 2:
                (folder / name).mkdir()
                third = len(lines) // 3 + 1
                parts = {f"{name}/{i}": lines[third * i:third * (i + 1)] for i in range(3)}
            for path, part in parts.items():
                (folder / path).write_bytes(encode("".join(line + "\n" for line in part)))

    def difference(self, relation, lines):
        """None if these are the relation's rows."""
        if lines == self.expected(relation):
            return None
        expected, actual = standard_lines(relation, self.expected(relation)), standard_lines(relation, lines)
        return None if expected == actual else f"{relation.alias}: {describe_difference(expected, actual)}"
