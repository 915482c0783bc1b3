"""The files that `@` can name."""

import heapq

from autosteer.git.runner import Git

SHOWN = 50


def matching_paths(git: Git, text: str) -> list[str]:
    """Files that git does not ignore, from its folder, where those inside come first.

    A match in the name beats one in a folder's.
    """
    wanted = text.lower()
    listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":/")
    paths = {p for p in listed.decode(errors="replace").split("\0") if p and wanted in p.lower()}
    paths = {path for path in paths if "#" not in path}  # Claude takes what follows for a line.

    def rank(path: str) -> tuple[bool, bool, bool, int, int, str]:
        name = path.rpartition("/")[2].lower()
        fit = not name.startswith(wanted), wanted not in name
        return path.startswith("../"), *fit, path.count("/"), len(path), path

    return heapq.nsmallest(SHOWN, paths, key=rank)
