"""What programs print: asking for colour, keeping it whole, and making plain text of it."""

import re
from collections.abc import Mapping

WHOLE_CHARACTERS = 4_000_000
END_CHARACTERS = 64_000
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?|[ -/]*[0-~])?")
UNFINISHED_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2000}\x1b?|[ -/])?\Z")
# Each colours one tool's own report. FORCE_COLOR and CLICOLOR_FORCE would also reach what a script
# reads from a pipe, or what a test compares, and so could change a check's result.
COLOUR_VARIABLES = {
    "CARGO_TERM_COLOR": "always",
    "GTEST_COLOR": "1",
    "PRE_COMMIT_COLOR": "always",
    "PY_COLORS": "1",
}


def in_colour(env: Mapping[str, str]) -> dict[str, str]:
    """The environment for a program whose output a person reads. Their own choices win."""
    return dict(env) if env.get("NO_COLOR") else {**COLOUR_VARIABLES, **env}


def without_escapes(text: str) -> str:
    return ESCAPES.sub("", text)


def plain_output(text: str) -> str:
    """The text without escape codes, and with only the last state of each progress line."""
    lines = without_escapes(text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


class Output:
    """All that was printed, with its escape codes. Past a limit it keeps the start and the end."""

    def __init__(self) -> None:
        self.length = 0
        self._start: list[str] = []
        self._end = ""
        self._unfinished = ""

    def add(self, text: str) -> str:
        """Returns it without escape codes. One that is cut in two is left out all the same."""
        if room := max(0, WHOLE_CHARACTERS - self.length):
            self._start.append(text[:room])
        self._end = (self._end + text[room:])[-END_CHARACTERS:]
        self.length += len(text)
        text = self._unfinished + text
        cut = UNFINISHED_ESCAPE.search(text)
        self._unfinished = cut[0] if cut else ""
        return without_escapes(text.removesuffix(self._unfinished))

    @property
    def start(self) -> str:
        """The part that only ever grows."""
        self._start = ["".join(self._start)]
        return self._start[0]

    @property
    def end(self) -> str:
        """What follows that, once the limit is passed."""
        left_out = self.length - WHOLE_CHARACTERS - len(self._end)
        gap = f"\x1b[0m\n[{left_out:,} characters are left out here.]\n"
        return gap * (left_out > 0) + self._end
