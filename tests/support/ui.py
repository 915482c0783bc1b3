"""The built UI, and a browser to open it in."""

import runpy
import shutil

from tests.support.app import ROOT

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


def build_ui():
    runpy.run_path(str(ROOT / "build/ui.py"))["build"]()


def launch_chromium(playwright, *flags):
    """The one on PATH, or else Playwright's own. The headless shell takes a third less CPU."""
    names = ("chromium-headless-shell", "chromium", "google-chrome", "chromium-browser")
    found = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=found, args=[*QUIET, *flags])
