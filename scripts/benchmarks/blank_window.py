"""The least that a pywebview window can be: like ours, its page sets its title."""

import os

import webview

from autosteer.system.desktop import has_gpu

PAGE = "<script>addEventListener('pywebviewready', () => pywebview.api.ready())</script>"


def ready() -> None:
    window.title = "Blank · AutoSteer"


if not has_gpu():
    os.environ["WEBKIT_DISABLE_DMABUF_RENDERER"] = "1"
window = webview.create_window("Blank", html=PAGE, width=1440, height=900)
window.expose(ready)
webview.start(gui="gtk")
