"""Making a failing pipeline smaller: fewer statements, then fewer rows."""

import time

from pipeline import Pipeline
from relations import Evaluation, lineage
from trial import find_failure

SECONDS = 10


class Shrinker:
    def __init__(self, pipeline, failure):
        self.pipeline = pipeline
        self.failure = failure
        self.deadline = time.monotonic() + SECONDS

    def adopt(self, stored, evaluation):
        """Takes the smaller pipeline if it fails too."""
        smaller = Pipeline(stored, evaluation)
        in_time = time.monotonic() < self.deadline
        failure = in_time and smaller.is_specified() and find_failure(smaller, self.failure.runs)
        if failure:
            self.pipeline, self.failure = smaller, failure
        return bool(failure)

    def drop_statements(self):
        evaluation = self.pipeline.evaluation
        if any(self.adopt([relation], evaluation) for relation in lineage(self.pipeline.stored)):
            return
        for relation in self.pipeline.stored:
            self.adopt([other for other in self.pipeline.stored if other is not relation], evaluation)

    def drop_rows(self, table):
        step = len(self.pipeline.evaluation.tables[table])
        while step > 0:
            start = 0
            while start < len(self.pipeline.evaluation.tables[table]) and time.monotonic() < self.deadline:
                old = self.pipeline.evaluation
                lines = old.tables[table][:start] + old.tables[table][start + step:]
                fewer = Evaluation({**old.tables, table: lines}, old.most_rows)
                if not self.adopt(self.pipeline.stored, fewer):
                    start += step
            step //= 2


def shrink(pipeline, failure):
    shrinker = Shrinker(pipeline, failure)
    shrinker.drop_statements()
    for table in shrinker.pipeline.tables():
        shrinker.drop_rows(table)
    return shrinker.pipeline, shrinker.failure
