"""Keeps the secrets that pass through a chat out of its trace, the log and the page."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_json

MASK = "[redacted]"

_SHORTEST_SECRET = 8
# As in DB_PASSWORD_PROD. With one of these words, the name only says something about a secret.
_QUALIFIER = r"(?:_(?!file|path|dir|ur[il]|name|type|count|limit|len|m[ia][nx])[a-z\d]{1,20}){0,3}"
SECRET_NAME = re.compile(
    r"(api.?key|_key|token|secret|passw(or)?d|authorization|credentials?|cookie|auth.?url)$"
    rf"|(passw(or)?d|(?-i:SECRET|TOKEN|API_KEY)){_QUALIFIER}$",
    re.I,
)
# Each starts with fixed text, which the search skips to quickly even in megabytes.
_SHAPES = [
    re.compile(shape)
    for shape in (
        rb"sk-(?<![^\\]\wsk-)[\w-]{20,}",
        rb"gh[pousr]_\w{30,}",
        rb"github_pat_\w{30,}",
        rb"xox[abprs]-[\w-]{10,}",
        rb"AKIA[0-9A-Z]{16}",
        rb"AIza[\w-]{35}",
        rb"Bearer [\w.~+/=-]{12,}",
        rb"eyJ(?:(?!eyJ)[\w-]){10,}+\.[\w-]{10,}\.[\w-]{10,}",
        rb"-----BEGIN [A-Z ]*PRIVATE KEY-----[^\"-]*",
    )
]
# A port and a path, as in `localhost:3000/@vite`, are no password.
_URL_PASSWORD = re.compile(
    rb'://([^\s/@:"\\[]{0,200}+):(?!\d{1,5}[/?#])[^\s@"\\]{1,500}+(?:@[^\s/@"\\,]{1,99}+){0,3}@'
)

# These are looked for inside a JSON string that has been put in lower case. A repeat either has a
# bound or ends up in the match, so the search takes linear time.
_NAMES = (
    rb"pass(?:w(?:or)?d|phrase|(?<=_pass))",
    rb"_pwd",
    rb"secret(?:_key_base|key)?",
    rb"token",
    rb"key(?:(?<=[_-]key)|(?<=apikey)|(?<=accesskey)|(?<=privatekey))",
    rb"credentials?",
    rb"authorization",
)
_PARTS = {
    b"name": rb"(?:[a-z\d_.:-]{0,40}?(?:%s))" % b"|".join(_NAMES),
    b"qualifier": _QUALIFIER.encode(),
    b"blank": rb"(?: |\\t)",
    b"quote": rb"""(?:\\"|')""",
    b"character": rb'(?:[^"\\]|\\[^n])',
    b"word": rb'(?:[^ "\\]|\\[^nrt])++',
    # One that is never closed runs to the end of its line.
    b"quoted": rb"""(?:'(?:[^'"\\]|\\\\'|\\[^n])*+'?|\\"(?:\\\\\\"|[^"\\]|\\[^n"])*+(?:\\")?)""",
}
_ASSIGNED = (
    rb"%(qualifier)s%(quote)s?%(blank)s*+(?P<sign>:=|=>|=(?!=)|:) *"
    rb'(?P<value>\\"(?>\\\\\\"|%(character)s)*?\\"(?=[ ,;}]|\\n|")|%(character)s+)'
)
_ASSIGNMENTS = [re.compile(name + _ASSIGNED % _PARTS) for name in _NAMES]
_FLAG, _ELEMENT, _PHP_CONSTANT, _NETRC_PASSWORD, _NETRC_LINE = (
    re.compile(pattern % _PARTS)
    for pattern in (
        rb"--(?!-|no-)%(name)s(?:%(quote)s, ?(?=%(quote)s)|%(blank)s++)(?!-|%(quote)s-)"
        rb"(?P<value>%(quoted)s|%(word)s)",
        # The text may end first, if it is being streamed.
        rb'<%(name)s(?: [^<>"]{0,80}+(?:(?<=\\)"[^<>"]{0,80}+){0,8})?>(?:<!\[cdata\[)?'
        rb'(?P<value>(?:[^<"\\]|\\.)++(?=</)|(?:[^ <"\\]|\\[^n])++(?="))',
        rb"define ?\( *+%(quote)s(?:%(name)s|\w{1,40}_salt)%(qualifier)s%(quote)s *+, *+"
        rb"(?P<value>%(quoted)s)",
        rb'password%(blank)s++(?P<value>%(quoted)s|%(word)s)(?= *+(?:"|\\[nr]|login |account ))',
        rb'(?:(?:"|\\[nt]|machine%(blank)s+%(word)s|default)%(blank)s*+)'
        rb"(?:login%(blank)s+%(word)s%(blank)s+)?\Z",
    )
)
# Whatever is masked for its name, or as part of a URL, has one of these in lower case.
_SIGNS = b"pass _pwd _salt secret token key credential auth cookie account ://".split()
_AFTER_A_WORD = re.compile(rb"(?<!\\)[a-z] [a-z]*\Z")
_MADE_UP = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.~!@#%^&*-]+")
_BESIDE_A_LOGIN = {"commands", "requiresOpenaiAuth"}  # in the replies that say who is logged in
_MOST_KNOWN = 200
_STREAM_CHARACTERS = 300
_MOST_PLAIN_CHARACTERS = 100_000  # More would be copied and searched twice while keys wait.


class Secrets:
    """Knows those of one run: from its environment, its MCP servers and the files it reads."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._known: list[bytes] = []
        self._streamed = ""
        self.learn(value for name, value in env.items() if SECRET_NAME.search(name))

    def hidden_in(self, text: str) -> str:
        return str(json.loads(self.redacted(text)))

    def redacted(self, raw: Any, *, is_whole: bool = True) -> bytes:
        """Return the value as JSON, with its secrets masked."""
        text = to_json(_masked(raw), inf_nan_mode="null")
        # Half a secret, learnt from a chunk, would leave the other half on show ever after.
        return self._hide(text, learn=is_whole)

    def chunk(self, chunk: Any) -> Any:
        """Mask a streamed piece that is the rest of a secret."""
        if not isinstance(chunk, str):
            return chunk
        joined = self._streamed + chunk
        self._streamed = joined[-_STREAM_CHARACTERS:]
        if len(joined) > len(chunk) and not self._hide(to_json(joined), learn=False).endswith(
            to_json(chunk)[1:]
        ):
            return MASK
        return chunk

    def if_plain(self, raws: Sequence[Any], streamed: str) -> list[bytes] | None:
        """Return lines of streamed text as JSON, if one search of them all finds nothing to mask.

        `streamed` is the text of them all. After None, each must be redacted by itself.
        """
        if len(streamed) > _MOST_PLAIN_CHARACTERS:
            return None
        joined = self._streamed + streamed
        lines = [to_json(raw, inf_nan_mode="null") for raw in raws]
        text = b"".join([to_json(joined), *lines])
        lower = text.lower()
        if (
            any(sign in lower for sign in _SIGNS)
            or any(secret in text for secret in self._known)
            or any(shape.search(text) for shape in _SHAPES)
        ):
            return None
        self._streamed = joined[-_STREAM_CHARACTERS:]
        return lines

    def _without_assignments(self, text: bytes, learn: bool) -> bytes:
        kept, values, end = [], [], 0
        for start, stop in sorted(match.span("value") for match in _named_values(text)):
            if start >= end:
                kept += [text[end:start], MASK.encode()]
                values.append(json.loads(b'"%s"' % text[start:stop]).strip("\"',; "))
            end = max(end, stop)
        if learn and values and len(self._known) < _MOST_KNOWN:
            self.learn(filter(_MADE_UP.fullmatch, values[:_MOST_KNOWN]))
        return b"".join([*kept, text[end:]])

    def _hide(self, text: bytes, *, learn: bool) -> bytes:
        text = self._without_assignments(text, learn)
        for secret in self._known:
            text = text.replace(secret, MASK.encode())
        for shape in _SHAPES:
            text = shape.sub(MASK.encode(), text)
        return _URL_PASSWORD.sub(rb"://\1:" + MASK.encode() + b"@", text)

    def learn(self, values: Iterator[str]) -> None:
        long = (v for v in values if len(v) >= _SHORTEST_SECRET and v.isprintable())
        # A number could also stand outside a string, where a mask would break the JSON.
        found = {to_json(value)[1:-1] for value in long if not value.replace(".", "").isdigit()}
        self._known = sorted(found.union(self._known), key=len, reverse=True)


def _named_values(text: bytes) -> Iterator[re.Match[bytes]]:
    lower = text.lower()
    for pattern in _ASSIGNMENTS:
        yield from (match for match in pattern.finditer(lower) if not _is_prose(match))
    for pattern in (_FLAG, _ELEMENT, _PHP_CONSTANT):
        yield from pattern.finditer(lower)
    for match in _NETRC_PASSWORD.finditer(lower):
        if _NETRC_LINE.search(lower, max(0, match.start() - 200), match.start()):
            yield match


def _is_prose(match: re.Match[bytes]) -> bool:
    """As in "Invalid token: it expired"."""
    if match["sign"] != b":" or match[0].startswith(b"pass"):
        return False
    return bool(_AFTER_A_WORD.search(match.string, max(0, match.start() - 40), match.start()))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        if "account" in value and value.keys() & _BESIDE_A_LOGIN:
            value = value | {"account": MASK}
        return {
            name: MASK if isinstance(each, str) and SECRET_NAME.search(name) else _masked(each)
            for name, each in value.items()
        }
    return [_masked(each) for each in value] if isinstance(value, list) else value
