"""Runs `trotter DRIVER.py`. The arguments are OPTION or OPTION=VALUE, then --, the driver and its own."""

import os
import runpy
import signal
import sys
import threading
import traceback
from types import ModuleType

from . import scripting
from ._errors import Error


class Stopped(BaseException):
    """Its argument is the signal."""


def stop_jobs_on_signals() -> None:
    """A handler runs only once the job has returned, so a thread cancels the job first."""
    stopping = [one for one in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(one) == signal.SIG_DFL]
    arrivals, wakeup = os.pipe()

    def stop(number: int, frame: object) -> None:
        raise Stopped(number)

    def cancel() -> None:
        while True:
            if os.read(arrivals, 1)[0] in stopping:
                for session in list(scripting.sessions):
                    session.cancel()

    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in stopping:
        signal.signal(number, stop)
    threading.Thread(target=cancel, daemon=True).start()


def provide_apache_module() -> None:
    module: ModuleType = scripting
    name = "org.apache.pig.scripting"
    while name:
        sys.modules[name] = module
        name, _, last = name.rpartition(".")
        parent = ModuleType(name)
        setattr(parent, last, module)
        module = parent


def print_traceback(error: Exception) -> None:
    """As Python would if it ran the driver itself: without our frames above the driver's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def main() -> None:
    end = sys.argv.index("--")
    for argument in sys.argv[1:end]:
        option, equals, value = argument.partition("=")
        scripting.options.append((option, value if equals else None))
    del sys.argv[: end + 1]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    provide_apache_module()
    stop_jobs_on_signals()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except Exception as error:
        print_traceback(error)
        sys.exit(1)
    except Stopped as stopped:
        sys.stdout.flush()
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
    sys.exit(scripting.failures[-1].exit_status if scripting.failures else 0)
