"""An earlier commit of AutoSteer, installed so that it can be measured in the same run."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.app import ROOT, App

RELEASED = "4ed3a1f"
CLONES = Path.home() / ".cache/autosteer-benchmarks"


def installed(commit: str) -> Path:
    """Return a clone at that commit. It is kept, since installing it takes a minute."""
    name = subprocess.check_output(["git", "rev-parse", f"{commit}^0"], cwd=ROOT, text=True).strip()
    clone = CLONES / name
    if not (clone / "pyproject.toml").exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", name], cwd=clone, check=True)
    if not (clone / ".venv").exists():  # Builds of Python differ in speed.
        subprocess.run([sys.executable, "-m", "venv", clone / ".venv"], check=True)
    subprocess.run([clone / "scripts/prepare", "run"], stdout=subprocess.DEVNULL, check=True)
    return clone


@contextmanager
def released(beside: App, commit: str = RELEASED) -> Iterator[App]:
    """Yield a second scratch installation, on the same disk and with today's agents."""
    command = [str(installed(commit) / ".venv/bin/python"), "-P", "-m", "autosteer"]
    with (
        TemporaryDirectory(dir=beside.folder.parent) as folder,
        closing(App(Path(folder), command)) as app,
    ):
        yield app


def figures(commit: str, topic: str) -> dict[str, float]:
    """Run that commit's own benchmark, and return its figures by name. A new topic has none."""
    clone = installed(commit)
    if not (clone / f"scripts/benchmarks/{topic}.py").exists():
        return {}
    table = subprocess.run([clone / "scripts/bench", topic], stdout=subprocess.PIPE, text=True)
    rows = [line.split("|") for line in table.stdout.splitlines() if line.startswith("|")][2:]
    return {row[1].strip(): float(row[2].split()[0].replace(",", "")) for row in rows}
