"""A program's queries are answered once, by the server, and claim only what viewers can do."""

import re

_QUERY = re.compile(
    rb"""\x1b(?!\[[0-9;]*+m)(?:                  # most are colours, so those leave first
        \[ (?: [>=]?[0-9]*c                     # device attributes
             | \??[0-9;]*(?:n|\$p)              # status, cursor position, modes
             | >[0-9]*q | \?u | \?[0-9]*m       # version, keyboard protocols
             | \?[0-9;]*S                       # graphics limits
             | (?:1[1345689]|2[01])(?:;[0-9]*)*t  # window size and title
             | \?(?:2031|2048)h )               # reports of theme and size changes
      | \] (?:[45]|1[0-9]|52);[^\x07\x1b]{0,200}\?(?:\x07|\x1b\\)  # colours, clipboard
      | \] 7501;\?(?:\x07|\x1b\\)                 # status reports
      | P [$+]q[^\x1b]{0,200}\x1b\\             # settings, terminfo
      | _G [^\x1b;]{0,100}a=q[^\x1b]{0,100}\x1b\\  # kitty graphics
      | Z
    )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b]*\x1b?|[P_][^\x1b]*\x1b?)?\Z")
_LONGEST_QUERY = 256

_KITTY_REPLY = re.compile(rb"\x1b\[\?\d+u|\x1b_G.*", re.DOTALL)
_MODEL_ONLY_MODE = re.compile(rb"(?<=\x1b\[\?(?:2027|2031|2048|5522);)\d(?=\$y)")


class QueryFilter:
    """Takes queries out of the output for one viewer, whose terminal would answer them again."""

    def __init__(self) -> None:
        self._held = b""

    def __call__(self, output: bytes) -> bytes:
        output = self._held + output
        if b"\x1b" not in output:
            return output
        unfinished = _UNFINISHED.search(output, max(0, len(output) - _LONGEST_QUERY))
        end = unfinished.start() if unfinished else len(output)
        self._held = output[end:]
        return _QUERY.sub(b"", output[:end])


def honest_reply(reply: bytes) -> bytes:
    """Withhold the model's claims to features that xterm.js lacks."""
    return b"" if _KITTY_REPLY.fullmatch(reply) else _MODEL_ONLY_MODE.sub(b"0", reply)
