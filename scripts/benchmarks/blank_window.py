"""The least that a pywebview window can be: like ours, its page sets its title.

usage: blank_window.py [FILE], where the file has more HTML for the page.
"""

import os
import sys
from pathlib import Path

import webview

from autosteer.system.desktop import has_gpu

PAGE = "<script>addEventListener('pywebviewready', () => pywebview.api.ready())</script>"


def ready() -> None:
    window.title = "Blank · AutoSteer"


if not has_gpu():
    os.environ["WEBKIT_DISABLE_DMABUF_RENDERER"] = "1"
more = "".join(Path(name).read_text() for name in sys.argv[1:])
window = webview.create_window("Blank", html=more + PAGE, width=1440, height=900)
window.expose(ready)
webview.start(gui="gtk")
