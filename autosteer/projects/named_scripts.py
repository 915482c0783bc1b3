"""Which of a repository's files a command would run, however it spells their paths.

Nothing is run to find out. A part of a path that only the shell knows may be anything.
"""

# Unlike os.path, Path raises on a word that is too long to be a name.
# ruff: noqa: PTH112, PTH113

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import partial
from pathlib import Path, PurePosixPath

from autosteer.git.runner import Git
from autosteer.projects.start_folder import levels

SHELL_SUFFIXES = frozenset({".sh", ".bash", ".zsh", ".ksh", ".fish"})
SCRIPT_SUFFIXES = SHELL_SUFFIXES.union(
    {".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".rb", ".pl", ".php", ".lua", ".ps1"}
)
INTERPRETER = re.compile(r"(ba|z|da|k|fi|pw)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|lua")
UNKNOWN = "\0"
MOST_FOLDERS = 20
MOST_NESTING = 3
FEW_PATTERNS = 8
NO_REPOSITORY = (0, 128)

_OWN_FOLDER = re.compile(r"\$(\{)?(?:CLAUDE_PROJECT_DIR|PWD)\b(?(1)[^{}]*\})")
_HOME = re.compile(r"\$HOME\b|\$\{HOME\}|(?<![^\s=])~(?=/)")
_EXPANSION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`|\$\{\w*[:=?+-]*([^{}]*)\}|\$\w+")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"';&|<>()=\\])+""")
_QUOTING = re.compile(r""""([^"]*)"|'([^']*)'|\\(.)""")
# A loop that runs its variable, as a command or by an interpreter.
_RUNS_EACH = re.compile(
    r"\b(?:for|read(?: -\w+(?: '')?)*) (\w+)\b.*"
    r"(?:[;&|({\n]|\s\.|\b(?:do|then|if|exec|source|\w*sh|python[\d.]*|node|ruby|perl|php))"
    r"\s+(?:-\w+\s+)*\"?(?:(?:\$\([^)]*\))?[^\s=]*/)?\$\{?\1\b",
    re.DOTALL,
)
_FILTER = re.compile(r"(\*\*/)?\*[\w.*?-]*")
_OUTPUT = re.compile(r">\s*[\w./-]+")
_PLAIN_WORD = re.compile(r"(?<![\w./@+\0}-])[\w./@+-]+")


@dataclass(frozen=True)
class Script:
    name: str
    """From the top of its checkout."""
    file: Path


def named_scripts(
    texts: Sequence[str], git: Git, main: Path, start: str = "", guessing: bool = True
) -> set[Script]:
    """Find the scripts of the worktree where a command runs, and of the main checkout if it may
    mean that. When `guessing`, `node "$1"` may mean any source file.
    """
    words, run, named = _spellings(texts, git, guessing)
    found: set[Script] = set()
    for checkout in dict.fromkeys([git.folder, main]):
        is_own = checkout == git.folder
        reaching = {word for word in named if is_own or _may_leave(word)}
        if not is_own and any("CCMANAGER_GIT_ROOT" in text for text in texts):
            reaching = named
        starts = _folders(_own(git, start) + [checkout] * (reaching is named), words)
        found |= set(_scripts_in(git.at(checkout), reaching, run, starts))
    return found


def scripts_once_written(
    texts: Sequence[str],
    git: Git,
    main: Path,
    files: Iterable[Path],
    read: Callable[[Path], bytes],
    start: str = "",
) -> Iterator[tuple[Script, Path]]:
    """List those of these files that the commands would name, with what `read` gives.

    None need exist yet.
    """
    existing = {script.file.resolve(): script for script in named_scripts(texts, git, main, start)}
    words, run, named = _spellings(texts, git)
    tails = {word: tail for word in named if (tail := _tail(word))}
    last_parts = re.compile("|".join(translate(t.rpartition("/")[2]) for t in tails.values()))
    # The command may change to a folder that is new too.
    own = _own(git, start)
    entered = (each / word.rpartition(UNKNOWN)[2].lstrip("/") for each in own for word in words)
    starts = [*_folders([*own, main], words), *entered]

    def means(word: str, place: Path) -> bool:
        if not place.match(tails[word]):
            return False
        exact = (os.path.realpath(folder / word) == str(place) for folder in starts)
        return bool(re.search(r"[\0*?]", word)) or any(exact)

    for file in files:
        place = Path(os.path.realpath(file))
        if place in existing:
            yield existing[place], file
        elif last_parts.match(place.name) and not os.path.isfile(place):
            spellings = {word for word in tails if means(word, place)}
            is_script = partial(_is_script, place, spellings, run, tracked=False)
            if spellings and (is_script(False) or is_script(read(file).startswith(b"#!"))):
                yield from ((script, file) for script in _unless_ignored(place, git, main))


def _unless_ignored(place: Path, git: Git, main: Path) -> list[Script]:
    for top in (git.folder.resolve(), main.resolve()):
        if place.is_relative_to(top):
            name = str(place.relative_to(top))
            ignored = git.at(top).run("check-ignore", "--", f"./{name}", ok=(1, *NO_REPOSITORY))
            return [] if ignored else [Script(name, place)]
    return []


def awaited_scripts(texts: Sequence[str], git: Git, start: str = "") -> set[Path]:
    """Where a script that they name may yet turn up in the worktree."""
    words, run, named = _spellings(texts, git)
    likely = (
        word
        for word in named
        if word in run or word.startswith(("./", UNKNOWN)) or Path(word).suffix in SCRIPT_SUFFIXES
    )
    tails = [tail for word in likely if (tail := _tail(word)) and not re.search(r"[\s*?]", tail)]
    places = (folder / tail for folder in _folders(_own(git, start), words) for tail in tails)
    inside = (place for place in places if place.is_relative_to(git.folder))
    return {place for place in inside if not os.path.lexists(place) and _has_room(place)}


def _has_room(place: Path) -> bool:
    too_long = any(len(os.fsencode(part)) > 255 for part in place.parts)
    return not too_long and not os.path.isfile(place.parent)


def _spellings(
    texts: Sequence[str], git: Git, guessing: bool = True
) -> tuple[list[str], set[str], set[str]]:
    """Their words in order, those that an interpreter runs, and all that may be a path."""
    home = git.env.get("HOME", UNKNOWN)
    words = [word for text in texts for word in _words(_HOME.sub(lambda _: home, text))]
    run = set(_interpreted(words))
    stems = [word for word in run if guessing or not word.endswith(UNKNOWN)]
    run |= {f"{word}{ending}" for word in stems for ending in (".js", ".py", "/__main__.py")}
    named = {word for word in [*words, *texts, *run] if 0 < len(word) < 1000}
    return words, run, {word for word in named if word in run or not _is_filter(word, texts)}


def _is_filter(word: str, texts: Sequence[str]) -> bool:
    """A pattern such as `*.py` mostly picks files to look at, unless a loop or `find` gets it."""
    if not _FILTER.fullmatch(word):
        return False
    pattern = re.escape(word)
    loop = rf"\bfor \w+ in [^;\n]*(?<!['\"]){pattern}|{pattern}[^;\n]*(-exec|xargs.*sh\b)"
    return not any(
        re.search(loop, text) or (word in text and _RUNS_EACH.search(text)) for text in texts
    )


def _words(text: str, depth: int = 0) -> Iterator[str]:
    """Split words as a shell would, with the words of any command inside one."""
    text, inner = _OWN_FOLDER.sub(".", text.replace(UNKNOWN, "")), []
    for _ in range(MOST_NESTING):
        inner += ["".join(filter(None, groups)) for groups in _EXPANSION.findall(text)]
        text = _EXPANSION.sub(UNKNOWN, text)
    text = _OUTPUT.sub(" ", text)
    for quoted in _WORD.findall(text):
        word = _QUOTING.sub(lambda match: "".join(filter(None, match.groups())), quoted)
        yield word
        if word != quoted and re.search(r"[\s;]", word):
            inner.append(word.replace(UNKNOWN, "$_"))
    yield ";"
    # A path may also stand in another language's code, or in a rule such as `Bash(./x:*)`.
    yield from (part for word in _PLAIN_WORD.findall(text) for part in (word, ";"))
    if depth < MOST_NESTING:
        yield from (word for each in inner if each for word in _words(each, depth + 1))


def _interpreted(words: Sequence[str]) -> Iterator[str]:
    """What follows an interpreter is run, whatever its name. A module is given as its path."""
    program, flag = "", ""
    for word in words:
        if word.startswith("-"):
            flag = word
            continue
        if INTERPRETER.fullmatch(program) or (program in (".", "source") and not flag):
            yield word.replace(".", "/") if flag == "-m" else word
        program, flag = word.rpartition("/")[2], ""


def _may_leave(word: str) -> bool:
    return word.startswith("/") or ".." in word or UNKNOWN in word


def _own(git: Git, start: str) -> list[Path]:
    """Where a session's command may run: in its starting folder, or above if that is gone."""
    return [git.folder / level for level in levels(start)]


def _folders(starts: list[Path], words: Iterable[str]) -> list[Path]:
    """Where a relative path may start, since the command can change to any folder that it names."""
    folders = dict.fromkeys(starts)
    for word in words:
        tail = word.rpartition(f"{UNKNOWN}/")[2]
        for folder in list(folders):
            if len(folders) < MOST_FOLDERS and os.path.isdir(folder / tail):
                folders[(folder / tail).resolve()] = None
    return list(folders)


def _scripts_in(git: Git, words: set[str], run: set[str], starts: list[Path]) -> Iterator[Script]:
    top = git.folder.resolve()
    candidates: dict[str, set[str]] = {}
    # Git is run for each pattern, so a long script's are first held against one listing.
    is_long = sum(bool(re.search(r"[\0*?]", word)) for word in words) > FEW_PATTERNS
    names = "\0".join(git.paths("ls-files", "-z", ok=NO_REPOSITORY)) if is_long else None
    for word in words:
        for file in _files(word, git, starts, names):
            place = file.parent.resolve() / file.name
            if os.path.isfile(place) and place.is_relative_to(top):
                candidates.setdefault(str(place.relative_to(top)), set()).add(word)
    if not candidates:
        return
    literal = [f":(literal){name}" for name in candidates]
    listing = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    listed = git.paths(*listing, "--", *literal, ok=NO_REPOSITORY)
    tracked = {entry[2:] for entry in listed if not entry.startswith("?")}
    # What git ignores was installed or built here, by a command that was trusted.
    ignoring = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--")
    unlisted = candidates.keys() - {entry[2:] for entry in listed}
    ignored = git.paths(*ignoring, *literal, ok=NO_REPOSITORY) if unlisted else []
    packages = {name for name in candidates.keys() - tracked if "node_modules" in Path(name).parts}
    for name in candidates.keys() - set(ignored) - packages:
        file = top / name
        if _is_script(file, candidates[name], run, _has_shebang(file), name in tracked):
            yield Script(name, file)


def _files(word: str, git: Git, starts: list[Path], names: str | None) -> Iterator[Path]:
    if UNKNOWN not in word:
        yield from (start / word for start in starts if os.path.isfile(start / word))
    if re.search(r"[\0*?]", word) and (tail := _tail(word)):
        yield from (start / tail for start in starts if os.path.isfile(start / tail))
        plain = re.split(r"[*?/]", re.split(r"[\[\\]", tail)[0])
        if names is not None and not all(part in names for part in plain):
            return
        matches = git.paths("ls-files", "-z", "--", f":(glob)**/{tail}", ok=NO_REPOSITORY)
        yield from (git.folder / name for name in matches)


def _tail(word: str) -> str:
    """A glob for the end of the path, from after the last step that could lead anywhere."""
    parts = PurePosixPath(word).parts
    leaps = [at for at, part in enumerate(parts[:-1]) if part in (UNKNOWN, "..", "/")]
    tail = "/".join(parts[leaps[-1] + 1 :] if leaps else parts).replace(UNKNOWN, "*")
    return tail if re.search(r"\w", tail) and not re.search(r"[:\n]", word) else ""


def _is_pattern(word: str) -> bool:
    return bool(re.search(r"[\0*?]", word.rpartition("/")[2]))


def _is_script(
    file: Path, spellings: set[str], run: set[str], has_shebang: bool, tracked: bool
) -> bool:
    if has_shebang or spellings & run:
        return True
    if all(map(_is_pattern, spellings)):
        return file.suffix in SHELL_SUFFIXES
    # An untracked file without a suffix is more likely the command's own log.
    return file.suffix in SCRIPT_SUFFIXES or (tracked and not file.suffix)


def _has_shebang(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(2) == b"#!"
