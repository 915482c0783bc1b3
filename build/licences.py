"""The licences of everything that a bundle holds."""

import platform
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

import ui


def collect(sources: list[str]) -> str:
    """`sources` are the files that PyInstaller took."""
    python = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    sections = [
        ("AutoSteer", (ui.ROOT / "LICENSE").read_text()),
        (f"Python {platform.python_version()}", python.read_text()),
        *sorted(_python_packages(set(sources))),
        *sorted(set(_system_libraries(sources))),
    ]
    texts = [f"==== {title} ====\n\n{text}" for title, text in sections]
    return "\n\n".join([*texts, (ui.OUTPUT / "licenses.txt").read_text()])


def _python_packages(sources: set[str]) -> Iterator[tuple[str, str]]:
    for package in distributions():
        files = package.files or []
        is_bootloader = package.name == "pyinstaller"
        if package.name != "autosteer" and (
            is_bootloader or any(str(file.locate()) in sources for file in files)
        ):
            about = package.metadata
            named = about.get("License-Expression") or about.get("License") or ""
            texts = [
                Path(file.locate()).read_text(errors="replace")
                for file in files
                if file.name.lower().startswith(ui.LICENCE_NAMES) and ".py" not in file.suffix
            ]
            yield f"{package.name} {package.version}", "\n\n".join(texts) or named


def _system_libraries(sources: list[str]) -> Iterator[tuple[str, str]]:
    if not shutil.which("dpkg"):
        return
    for source in sources:
        if source.startswith(("/lib/", "/usr/lib/")) and ".so." in source:
            found = subprocess.check_output(["dpkg", "-S", f"*/{Path(source).name}"], text=True)
            package = found.partition(":")[0]
            yield package, Path("/usr/share/doc", package, "copyright").read_text()
    # The copyright files of libgirepository and others only point to this one.
    yield "GNU LGPL", Path("/usr/share/common-licenses/LGPL-2.1").read_text()
