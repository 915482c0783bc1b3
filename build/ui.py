"""Builds the UI into the package, unless it is up to date. Needs only Python and Node."""

import fcntl
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UI = ROOT / "ui"
OUTPUT = ROOT / "autosteer" / "server" / "static"
LICENCE_NAMES = ("licen", "copying", "notice")


def build() -> None:
    with (UI / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Test workers all ask at once.
        stamp, digest = OUTPUT / ".sources", _digest()
        if stamp.exists() and stamp.read_text() == digest:
            return
        if not shutil.which("npm"):
            sys.exit("Building AutoSteer's UI needs Node.js 20 or later. Install it and try again.")
        _install()
        _npm("run", "build", "--", "--logLevel=warn")
        (OUTPUT / "licenses.txt").write_text(_licences())
        stamp.write_text(digest)


def _install() -> None:
    wanted, installed = (UI / "package-lock.json").read_bytes(), UI / "node_modules" / ".installed"
    if not installed.exists() or installed.read_bytes() != wanted:
        _npm("install", "--no-save")  # Unlike `ci`, it keeps what is already right.
        installed.write_bytes(wanted)


def _npm(*arguments: str) -> None:
    if subprocess.call(["npm", "--loglevel=error", *arguments], cwd=UI, stdout=sys.stderr):
        sys.exit(f"`npm {' '.join(arguments)}` failed in {UI}.")


def _digest() -> str:
    digest = hashlib.sha256()
    sources = ("ui/*.*", "ui/src/**/*", "ui/public/**/*", "docs/*.md")  # Help shows the docs.
    for file in sorted(file for pattern in sources for file in ROOT.glob(pattern)):
        if file.is_file() and file != UI / "src/api/types.ts":  # Types do not reach the bundle.
            digest.update(bytes(file.relative_to(ROOT)) + file.read_bytes())
    return digest.hexdigest()


def _licences() -> str:
    sections = []
    for place, package in json.loads((UI / "package-lock.json").read_bytes())["packages"].items():
        if not place or package.get("dev") or not (UI / place).is_dir():
            continue
        files = (f for f in (UI / place).iterdir() if f.name.lower().startswith(LICENCE_NAMES))
        name = place.rpartition("node_modules/")[2]
        sections.append(f"==== {name} {package['version']} ({package.get('license')}) ====")
        sections += [file.read_text(errors="replace") for file in sorted(files) if file.is_file()]
    return "\n\n".join(sections)


if __name__ == "__main__":
    build()
