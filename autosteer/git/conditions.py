"""Git config that is included for the main checkout, and not for its worktrees."""

from pathlib import PurePosixPath

from autosteer.git.runner import Git, printable


def config_left_out(main: Git, linked: Git) -> list[str]:
    """The files of an `includeIf "gitdir:…"` whose pattern ends at the main checkout's git dir."""
    entries = _entries(main)
    conditional = {
        PurePosixPath(value).name for _, key, value in entries if key.startswith("includeif.gitdir")
    }
    if not conditional:
        return []
    files = {file for file, _, _ in entries if PurePosixPath(file).name in conditional}
    read = {(linked.folder / file).resolve() for file, _, _ in _entries(linked)}
    return sorted(printable(file) for file in files if (main.folder / file).resolve() not in read)


def _entries(git: Git) -> list[tuple[str, str, str]]:
    fields = git.paths("config", "--list", "--includes", "--show-origin", "-z")
    return [
        (origin.removeprefix("file:"), *entry.partition("\n")[::2])
        for origin, entry in zip(fields[::2], fields[1::2], strict=True)
    ]
