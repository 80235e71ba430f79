"""Runs the program on a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios

from support import TROTTER, TrotterTest

PATIENCE = 120  # Seconds of silence that mean a hang.
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z@]|\r")


def plain(text):
    return ESCAPES.sub("", text)


class Terminal:
    def __init__(self, folder, args, env, columns):
        self.fd, other_end = pty.openpty()
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.process = subprocess.Popen(
            [TROTTER, *args], cwd=folder, env=env, stdin=other_end, stdout=other_end, stderr=other_end,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(other_end)
        self.unread = b""

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def read(self):
        """False once the program has closed the terminal."""
        if not select.select([self.fd], [], [], PATIENCE)[0]:
            raise AssertionError(f"nothing follows {self.unread!r}")
        try:
            more = os.read(self.fd, 65536)
        except OSError:
            more = b""
        self.unread += more
        return bool(more)

    def expect(self, text):
        """Waits for the text, and returns all that came before it."""
        while text.encode() not in self.unread:
            if not self.read():
                raise AssertionError(f"{text!r} is not in {self.unread!r}")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode(errors="replace")

    def enter(self, keys, prompt="grunt> "):
        """Types a line, and returns what is printed between it and the next prompt."""
        self.send(keys + "\n")
        self.expect("\n")
        return plain(self.expect(prompt))

    def wait(self):
        while self.read():
            pass
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


class TerminalTest(TrotterTest):
    def start(self, *args, columns=200, **variables):
        env = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "TROTTER_HISTORY", "EDITRC")}
        env.update(HOME=str(self.folder), TERM="xterm", LC_ALL="C", **variables)
        terminal = Terminal(self.folder, args, env, columns)
        self.addCleanup(terminal.close)
        return terminal

    def shell(self, *args, **options):
        terminal = self.start(*args, **options)
        terminal.expect("grunt> ")
        return terminal
