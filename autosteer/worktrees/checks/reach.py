"""What a command goes on to run: shell scripts, packages' scripts, and rules of make or just."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from shlex import quote

from autosteer.git.runner import Git
from autosteer.projects.named_scripts import SHELL_SUFFIXES, Script, named_scripts

MANIFEST = "package.json"
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna"}
SCRIPT_BYTES = 200_000
DEEPEST = 8
_RULE_FILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile")}
_RULE = re.compile(r"(?m)^@?([\w%$][^\n:=#]*):(?!:?=)(.*)((?:\n(?:[ \t#].*|$))*)")
_VARIABLE = re.compile(r"(?m)^(?:export +)?(\w+) *[:?+]*=(.*)")
# As in `npm run test.unit`, `run-p "lint-*"` and `concurrently npm:unit`.
_SCRIPT_NAME = re.compile(r"(?:(?:npm|pnpm|yarn|bun):)?(\**\w[\w:./*-]*)")
_COMMENT = re.compile(r"(?m)^\s*#.*")
_SHELL_SHEBANG = re.compile(r"#!.*\b(ba|z|da|k)?sh\b")


@dataclass(frozen=True)
class Reach:
    scripts: set[Script]
    words: set[str]
    """Those of the commands, and of all that they run."""


def reach_of(git: Git, main: Path, commands: Sequence[str], changed: Iterable[str]) -> Reach:
    """Both checkouts count. Of the packages below the top, only those with `changed` files do."""
    tops = dict.fromkeys([git.folder, main])
    folders = {".", *(str(each) for path in changed for each in PurePosixPath(path).parents)}
    packages = [(f, scripts_of(read(top / f / MANIFEST))) for f in sorted(folders) for top in tops]
    texts = list(commands)

    def named() -> set[Script]:
        found = (named_scripts(texts, git.at(top), main, guessing=False) for top in tops)
        return {script for each in found for script in each}

    scripts = named()
    for _ in range(DEEPEST):
        found = [text for each in sorted(s.file for s in scripts) if (text := _as_shell(each))]
        if PACKAGE_MANAGERS & (words := _words(texts)):
            found += _package_scripts(packages, texts)
        for program in sorted(_RULE_FILES.keys() & words):
            files = (top / name for top in tops for name in _RULE_FILES[program])
            found += (text for file in files for text in _rules(program, read(file), texts))
        if not (new := [each for each in dict.fromkeys(found) if each not in texts]):
            break
        texts += new
        scripts |= {each for each in named() if _is_meant(each.file, texts)}
    return Reach(scripts, _words([*texts, *(read(each.file) for each in scripts)]))


def scripts_of(manifest: str) -> dict[str, object]:
    try:
        return dict(json.loads(manifest.removeprefix("\ufeff"))["scripts"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return {}


def read(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(errors="replace") as opened:
        return opened.read(SCRIPT_BYTES)


def _is_meant(file: Path, texts: Sequence[str]) -> bool:
    """A word such as the last of `python "$1.py"` could be any source file, so it names none."""
    name = re.compile(rf"(?<![\w-]){re.escape(file.stem)}(?![\w-])")
    return file.suffix in SHELL_SUFFIXES or any(map(name.search, texts))


def _as_shell(file: Path) -> str:
    text = read(file)
    is_shell = file.suffix in SHELL_SUFFIXES or _SHELL_SHEBANG.match(text)
    return _COMMENT.sub("", text) if is_shell else ""


def _package_scripts(
    packages: Iterable[tuple[str, dict[str, object]]], texts: Sequence[str]
) -> Iterator[str]:
    words = _words(texts) | {name for text in texts for name in _SCRIPT_NAME.findall(text)}
    names = words | {"install", "prepare", *["test"] * ("t" in words)}
    groups = [f"{word}*" for word in words if word.endswith(":")]  # as in `pnpm run /^test:/`
    groups += [word for word in words if "*" in word]
    for folder, scripts in packages:
        for name, text in scripts.items():
            is_named = names & {name, re.sub("^(pre|post)", "", name)}
            is_run = is_named or any(fnmatchcase(name, group) for group in groups)
            if is_run and isinstance(text, str):
                yield text if folder == "." else f"cd {quote(folder)}; {text}"


def _rules(program: str, file: str, texts: Sequence[str]) -> Iterator[str]:
    """List the commands of the rules that the texts name, and the variables that those use."""
    file = file.replace("\\\n", " ")
    rules, wanted, known = _RULE.findall(file), _words(texts), 0
    alone = re.compile(rf"(?m)\b{program}(?: +(?:-\S+|\d+|\w+=\S*))* *(?:$|[;&|)>])")
    if rules and any(map(alone.search, texts)):
        wanted |= _words([rules[0][0]])
    parts = [(_words([names]), needs, _COMMENT.sub("", body)) for names, needs, body in rules]
    parts += [({name}, value, value) for name, value in _VARIABLE.findall(file)]
    while known < len(wanted):
        known = len(wanted)
        needed = (needs.partition("#")[0] for names, needs, _ in parts if names & wanted)
        wanted |= _words([*needed])
    return (body for names, _, body in parts if names & wanted)


def _words(texts: Sequence[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w:-]+", text)}
