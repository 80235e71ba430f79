"""An exception for each way that a call can fail."""


class Error(Exception):
    """Its text is the whole report, as the command line prints it. Parts that do not apply are empty."""

    message = ""
    detail = ""
    hint = ""
    file = ""
    line = 0
    column = 0
    exit_status = 2


class RunError(Error):
    """Data, files or the machine were at fault."""


class PartlyStored(RunError):
    """Some STOREs succeeded, and their output is kept."""

    exit_status = 3


class UsageError(Error):
    """An option or a call is wrong."""

    exit_status = 4

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class ScriptError(Error):
    """The script has a mistake."""

    exit_status = 6


class Cancelled(Error):
    """Session.cancel stopped the call."""
