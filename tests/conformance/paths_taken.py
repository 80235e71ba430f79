"""Proves from their profiles that runs under --stress took the paths of large inputs."""

import json
from collections import Counter

# What a run may show, and the least share of the runs that must.
PROOFS = {
    "loaded in several slices": (0.25, lambda step: step["step"] == "load" and step["slices"] > 1),
    "merged in several slices": (0.1, lambda step: step["step"] != "load" and step["slices"] > 1),
    "spilled": (0.1, lambda step: step["spilled_bytes"] > 0),
    "needed several merge passes": (0.1, lambda step: step["merge_passes"] > 1),
    "joined without a table": (0.01, lambda step: step["step"] == "join" and step["slices"] > 0),
}


class PathsTaken:
    def __init__(self):
        self.runs = 0
        self.seen = Counter()

    def add(self, profile):
        steps = json.loads(profile.read_text())["steps"]
        self.runs += 1
        self.seen.update(what for what, (_, shows) in PROOFS.items() if any(map(shows, steps)))

    def report(self):
        """Prints the counts, and returns whether all are high enough."""
        few = [what for what, (least, _) in PROOFS.items() if self.seen[what] <= least * self.runs]
        for what in PROOFS:
            print(f"{self.seen[what]} of {self.runs} runs {what}" + (": TOO FEW" if what in few else ""))
        return not few
