"""The one error that is shown to people."""

import errno
import resource

from autosteer.system.output import without_escapes


class Problem(Exception):
    """`message` names the cause, `hint` the next step, and `code` lets a client react."""

    def __init__(self, message: str, hint: str = "", code: str = "failed") -> None:
        super().__init__(message)
        self.message = _sendable(message)
        self.hint = _sendable(hint)
        self.code = code

    def __str__(self) -> str:
        # After a program's output, the hint would read as its last line.
        gap = "\n" if "\n" in self.message else " "
        return f"{self.message}{gap}{self.hint}".strip()

    def after(self, done: str) -> "Problem":
        """The same failure, of an action that had already done something, as that sentence says."""
        hint = self.hint.replace("Nothing was changed.", "Nothing else was changed.")
        # The window passes over a cancel in silence, and this one has something to tell.
        code = "cancelled_midway" if self.code == "cancelled" else self.code
        return Problem(self.message, f"{done} {hint}".strip(), code)


def _sendable(text: str) -> str:
    """It may name a file whose name is not UTF-8, or quote a program's coloured output."""
    return without_escapes(text).encode(errors="backslashreplace").decode()


def disk_full() -> Problem:
    return Problem("The disk is full.", "Free some space, then try again.", "disk_full")


def out_of_files() -> Problem:
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return Problem(
        f"AutoSteer is too near its limit of {limit} open files to start anything more.",
        "Close a session. Or run `autosteer stop`, and start it again with a higher `ulimit -n`.",
        "open_files",
    )


def as_problem(error: BaseException) -> Problem:
    """Word any failure for the user. The code `internal` marks a fault of ours."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, OSError) and error.strerror:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return disk_full()
        if error.errno == errno.EMFILE:
            return out_of_files()
        place = f": {error.filename}" if error.filename else ""
        return Problem(f"{error.strerror}{place}.", "Fix that, then try again.", "system")
    return Problem(
        f"AutoSteer hit an unexpected error: {type(error).__name__}: {error}.",
        "The details are in logs/server.log in AutoSteer's folder.",
        "internal",
    )
