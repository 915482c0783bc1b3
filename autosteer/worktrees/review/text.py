"""The text of files whose encoding nobody has told us."""

import codecs
from collections.abc import Sequence

_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def decoded(data: bytes) -> str:
    """A byte that is not UTF-8 is read as Latin-1, so a line reads the same in a patch or alone."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_AS_LATIN_1)


def is_utf_8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def is_utf_16(data: bytes) -> bool:
    is_utf_32 = data.startswith(codecs.BOM_UTF32_LE)
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not is_utf_32


def file_text(data: bytes) -> str:
    return data.decode("utf-16", "replace") if is_utf_16(data) else decoded(data)


def split_lines(text: str) -> list[str]:
    """Split lines as git counts them, without their endings."""
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def join_lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
