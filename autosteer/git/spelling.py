"""On a disk that ignores case, several spellings of a path are one file."""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


def misspelt(folder: Path, paths: Collection[str]) -> set[str]:
    """List the paths that are there only as another spelling of one of the others."""
    alike = defaultdict(list)
    for path in paths:
        alike[path.casefold()].append(path)
    rivals = (spellings for spellings in alike.values() if len(spellings) > 1)
    found = set()
    for spellings in rivals:
        exact = [path for path in spellings if _is_spelt_so(folder, path)]
        found |= set(spellings) - set(exact or spellings[:1])
    return found


def is_among(folder: Path, path: str, paths: Collection[str]) -> bool:
    """Whether the file that is at this path is one of these, by any spelling."""
    if path in paths:
        return True
    alike = [other for other in paths if other.casefold() == path.casefold()]
    # Two files can have such names only where both are listed as they are spelt.
    return any(
        os.path.lexists(folder / other)
        and not (_is_spelt_so(folder, path) and _is_spelt_so(folder, other))
        for other in alike
    )


def _is_spelt_so(folder: Path, path: str) -> bool:
    with suppress(OSError):
        parts = path.split("/")
        return all(
            name in os.listdir(folder.joinpath(*parts[:depth]))  # noqa: PTH208
            for depth, name in enumerate(parts)
        )
    return False
