"""Files whose every line says what it is, so that any tree or diff reads as a set of facts.

A fact maps a key, which is a file's number and either `path` or a slot, to a value. The slots are
far enough apart for git to merge them one by one, and a renamed file keeps its number.
"""

import re
from functools import cache
from pathlib import Path

from tests.support.repos import git

SLOTS = ("a", "b", "c")
LINE = re.compile(r"^file (\d+) slot (\w) is (\w+)$", re.MULTILINE)
PADDING = 5


def render(number, values):
    """Each file has padding of its own, or git would take one for another's new name."""
    padding = [f"{number:04}{line}" * 12 for line in range(PADDING * len(SLOTS))]
    lines = []
    for place, slot in enumerate(SLOTS):
        lines += [*padding[place :: len(SLOTS)], f"file {number} slot {slot} is {values[slot]}"]
    return "\n".join([*lines, ""])


def facts_of(path, text):
    facts = {}
    for number, slot, value in LINE.findall(text):
        facts |= {(int(number), "path"): path, (int(number), slot): value}
    return facts


def on_disk(folder):
    facts = {}
    for file in Path(folder).glob("*.txt"):
        facts |= facts_of(file.name, file.read_text())
    return facts


def has_twins(folder):
    """Git's own merge adds a squashed file again if it was renamed, which no facts describe."""
    numbers = [file.name.partition("-")[0] for file in Path(folder).glob("*.txt")]
    return len(numbers) != len(set(numbers))


def drop_new_twins(folder, had):
    """Undoing a rename, after another, rightly gives the file both names. A person keeps one."""
    for file in Path(folder).glob("*.txt"):
        kept = had.get((int(file.name.partition("-")[0]), "path"), file.name)
        if kept != file.name and file.with_name(kept).exists():
            file.unlink()


@cache
def in_commit(repo, commit):
    facts, is_empty = {}, git(repo, "ls-tree", "--name-only", commit) == ".gitignore"
    for line in [] if is_empty else git(repo, "grep", "-e", "^file ", commit).splitlines():
        _, path, text = line.split(":")
        facts |= facts_of(path, text)
    return facts


def in_diffs(diffs):
    """What the diffs that the app shows would set. None removes a fact."""
    removed, added = {}, {}
    for diff in diffs:
        lines = "\n".join(hunk["text"] for hunk in diff["hunks"]).split("\n")
        old, new = (
            facts_of(diff["path"], "\n".join(line[1:] for line in lines if line[:1] == sign))
            for sign in "-+"
        )
        if diff["status"] == "deleted":
            removed |= dict.fromkeys(old)
        else:
            added |= {k: v for k, v in new.items() if k[1] != "path" or diff["status"] == "added"}
        if diff["status"] == "renamed":
            added[int(diff["path"].partition("-")[0]), "path"] = diff["path"]
    return removed | added


def differences(before, after):
    keys = sorted(before.keys() | after.keys())
    return {k: (before.get(k), after.get(k)) for k in keys if before.get(k) != after.get(k)}
