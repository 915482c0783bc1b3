"""Which lines a change adds and removes, wherever they are and however git aligns them."""

from collections import Counter
from collections.abc import Collection

from autosteer.git.runner import Git, literal

# Git compares every path with each pathspec, so past this many it is quicker to give none.
MAX_PATHSPECS = 200
DIFF = ("diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
# With the usual signs, a removed SQL comment would read as a file's header.
SIGNS = ("--output-indicator-new=>", "--output-indicator-old=<")


def changed_lines(git: Git, changes: Collection[str], paths: Collection[str] = ()) -> list[bytes]:
    """Each line comes with its sign.

    A change is a commit, a commit and its parent, or two trees.
    """
    options = ("-m", "-U0", *SIGNS, "--", *few_pathspecs(paths))
    patch = git.run(*DIFF, *options, stdin=one_per_line(changes))
    return [line for line in patch.split(b"\n") if line.startswith((b">", b"<"))]


def net_lines(git: Git, change: str, paths: Collection[str] = ()) -> dict[bytes, int]:
    """How many more of each line it leaves."""
    net = Counter[bytes]()
    for line in changed_lines(git, [change], paths):
        net[line[1:].removesuffix(b"\r")] += 1 if line.startswith(b">") else -1
    return {line: count for line, count in net.items() if count}


def few_pathspecs(paths: Collection[str]) -> list[str]:
    return literal(paths) if len(paths) <= MAX_PATHSPECS else []


def one_per_line(words: Collection[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()
