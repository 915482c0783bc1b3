"""Names for the folders and branches that we make."""

import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path

from autosteer.system.user_paths import user_path

# At four bytes a character, this leaves room for a suffix within a file name's 255.
MAX_FOLDER_CHARACTERS = 60


def folder_name(name: str) -> str:
    """One path segment that needs no quoting in a shell. Letters of any script are kept."""
    return re.sub(r"[^\w.-]+", "-", name)[:MAX_FOLDER_CHARACTERS].strip(".-") or "unnamed"


def patterned_folder(pattern: str, root: Path, branch: str) -> Path:
    """Where CCManager would put this branch, with `~` understood."""
    name = re.sub(r"[^A-Za-z0-9._-]", "", branch.replace("/", "-")).strip("-").lower()
    name = name if name.strip(".") else folder_name(branch)
    pattern = pattern.strip() or "../{branch}"
    filled = re.sub(r"\{branch(-name)?\}", name, pattern).replace("{project}", root.name)
    return Path(os.path.normpath(user_path(filled, root)))


def first_free(name: str, is_taken: Callable[[str], object]) -> str:
    """`name`, or else `name-2`, `name-3` and so on."""
    candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if not is_taken(candidate))
