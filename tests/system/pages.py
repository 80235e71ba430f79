"""Reads the examples out of a Markdown page, and follows them as a reader would."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOT, TROTTER


def blocks(text, *languages):
    """The (language, text) of each fenced block in one of these languages."""
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [block for block in found if block[0] in languages]


def exchanges(transcript):
    """The (command, output) pairs of a console block. A command goes on over its indented lines."""
    return re.findall(r"^\$ (.*\n(?:    .*\n)*)((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)


def typed_lines(transcript):
    """The (line, output, next prompt) of each line that is typed in a grunt block."""
    found = re.findall(r"^(grunt> |>> )(.*)\n((?:(?!grunt> |>> ).*\n)*)", transcript, re.MULTILINE)
    prompts = [prompt for prompt, _, _ in found[1:]] + ["grunt> "]
    return [(line, output, prompt) for (_, line, output), prompt in zip(found, prompts)]


class Reader:
    """Someone in a folder with copies of tutorial/ and data/, who has trotter on the path."""

    def __init__(self, folder):
        self.folder = folder
        for name in "tutorial", "data":
            shutil.copytree(ROOT / name, folder / name)
        (folder / "build").symlink_to(Path(TROTTER).parent)

    def type(self, command):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
        path = f"{Path(TROTTER).parent}:{os.environ['PATH']}"
        return subprocess.run(
            ["/bin/sh", "-c", command], cwd=self.folder, env={**inherited, "PATH": path},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
            timeout=300,
        )
