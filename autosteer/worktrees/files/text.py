"""A file's bytes as text with plain line feeds, and that text as the same kind of bytes again."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from autosteer.system.errors import Problem

Encoding = Literal[
    "UTF-8",
    "UTF-8 with BOM",
    "UTF-16 LE",
    "UTF-16 BE",
    "UTF-32 LE",
    "UTF-32 BE",
    "Latin-1",
    "Windows-1252",
]
LineEnds = Literal["LF", "CRLF", "CR", "mixed"]

# In the order in which they are tried: the mark of UTF-32 LE starts with that of UTF-16 LE.
_CODECS: dict[Encoding, tuple[bytes, str]] = {
    "UTF-32 LE": (codecs.BOM_UTF32_LE, "utf-32-le"),
    "UTF-32 BE": (codecs.BOM_UTF32_BE, "utf-32-be"),
    "UTF-16 LE": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "UTF-16 BE": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "UTF-8 with BOM": (codecs.BOM_UTF8, "utf-8"),
    "UTF-8": (b"", "utf-8"),
    "Windows-1252": (b"", "cp1252"),
    "Latin-1": (b"", "latin-1"),
}
_ENDS: dict[LineEnds, str] = {"LF": "\n", "CRLF": "\r\n", "CR": "\r", "mixed": "\n"}


class Text(NamedTuple):
    raw: str
    """With the file's own line ends."""
    encoding: Encoding
    line_ends: LineEnds

    @property
    def plain(self) -> str:
        """A carriage return that ends no line stays, as it does for git."""
        if self.line_ends == "LF":
            return self.raw
        return self.raw.replace("\r" if self.line_ends == "CR" else "\r\n", "\n")

    def edited(self, plain: str) -> bytes:
        """The bytes of the file with this text. Lines that have not changed keep theirs."""
        if self.line_ends == "mixed":
            raw = _with_ends_of(self.raw, plain)
        else:
            raw = plain.replace("\n", _ENDS[self.line_ends])
        mark, codec = _CODECS[self.encoding]
        try:
            plain.encode(codec)
        except UnicodeEncodeError as error:
            line = plain.count("\n", 0, error.start) + 1
            raise Problem(
                f"The file is in {self.encoding}, which has no {plain[error.start]!r} "
                f"(line {line}), so nothing was saved.",
                "Take that character out, or change the encoding in your editor.",
                "encoding",
            ) from None
        return mark + raw.encode(codec)


def decode(content: bytes) -> Text | None:
    """Returns None for a binary file, which is one that has a NUL."""
    for encoding, (mark, codec) in _CODECS.items():
        if content.startswith(mark):
            with suppress(UnicodeDecodeError):
                raw = content[len(mark) :].decode(codec)
                if "\0" in raw:
                    return None
                is_latin = encoding == "Windows-1252" and raw == content.decode("latin-1")
                return Text(raw, "Latin-1" if is_latin else encoding, _line_ends(raw))
    return None


def _line_ends(raw: str) -> LineEnds:
    if "\r" not in raw:
        return "LF"
    feeds, pairs = raw.count("\n"), raw.count("\r\n")
    return "CR" if not feeds else "LF" if not pairs else "CRLF" if pairs == feeds else "mixed"


def _with_ends_of(raw: str, plain: str) -> str:
    """A changed line ends as the one that it replaces, and a new one as most lines do."""
    parts = re.split("(\r?\n)", raw)
    old, old_ends, new = parts[::2], parts[1::2], plain.split("\n")
    ends = [Counter(old_ends).most_common(1)[0][0]] * (len(new) - 1)
    # Matching takes long among many equal lines, so it gets only what lies between the edits.
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    blocks = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    for _, old_start, old_end, new_start, new_end in middle.get_opcodes():
        size = min(old_end - old_start, new_end - new_start)
        blocks.append((head + old_start, head + new_start, size))
    for old_start, new_start, size in blocks:
        for step in range(min(size, len(old_ends) - old_start, len(ends) - new_start)):
            ends[new_start + step] = old_ends[old_start + step]
    return "".join(line + end for line, end in zip(new, [*ends, ""], strict=True))


def _alike(old: list[str], new: list[str]) -> int:
    unlike = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unlike, min(len(old), len(new)))
