"""What the user's desktop does for us on Linux, macOS and WSL. None of it needs a window."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from autosteer.system import wsl
from autosteer.system.bundle import IS_BUNDLE
from autosteer.system.environment import for_user_program
from autosteer.system.errors import Problem

IS_MAC = sys.platform == "darwin"
WEB_VIEW_HINT = (
    "Install WebKitGTK 4.1: `sudo apt install gir1.2-webkit2-4.1`, or "
    "`sudo dnf install webkit2gtk4.1 gobject-introspection`."
    if IS_BUNDLE
    else "Install WebKitGTK 4.1 (Debian and Ubuntu: `sudo apt install gir1.2-webkit2-4.1 "
    "libgirepository1.0-dev libcairo2-dev gcc pkg-config`), then install AutoSteer again with its "
    "`gtk` extra."
)

_LINK_SCHEMES = ("http", "https", "mailto")
_MAC_NOTIFICATION = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
# Windows shows toasts only for a registered application, so these go out under PowerShell's name.
_WINDOWS_TOAST = (
    "$m = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, "
    "ContentType = WindowsRuntime]; "
    "$x = $m::GetTemplateContent('ToastText02'); $t = $x.GetElementsByTagName('text'); "
    "$t.Item(0).InnerText = $env:AUTOSTEER_TITLE; $t.Item(1).InnerText = $env:AUTOSTEER_BODY; "
    "$m::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0"
    "\\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($x))"
)


def has_display() -> bool:
    if IS_MAC:
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def has_browser() -> bool:
    return has_display() or wsl.is_wsl()


def has_gpu() -> bool:
    return IS_MAC or any(Path("/dev/dri").glob("renderD*"))


def open_link(url: str) -> None:
    """Other schemes could open a local file or start a program, and links come from agents."""
    if urlsplit(url).scheme not in _LINK_SCHEMES:
        raise Problem("Only http, https and mailto links are opened.", code="bad_input")
    open_address(url, os.environ)


def open_address(address: str, env: Mapping[str, str]) -> None:
    """Hands a URL, or an absolute path, to its default application. Never pass an agent's."""
    if wsl.is_wsl():
        target = wsl.windows_path(address) if address.startswith("/") else address
        start = "[void][Diagnostics.Process]::Start($env:AUTOSTEER_TARGET)"
        launch(*wsl.powershell(start, env, AUTOSTEER_TARGET=target))
    else:
        launch(["open" if IS_MAC else "xdg-open", address], env, "Install xdg-utils.")


def notify(title: str, body: str, env: Mapping[str, str]) -> None:
    """Shows a notification without waiting. Raises a `Problem` where nothing can show one."""
    title, body = (text.replace("\0", "")[:300] for text in (title, body))
    if IS_MAC:
        launch(["osascript", "-e", _MAC_NOTIFICATION, "--", title, body], env)
    elif wsl.is_wsl():
        launch(*wsl.powershell(_WINDOWS_TOAST, env, AUTOSTEER_TITLE=title, AUTOSTEER_BODY=body))
    else:
        # notify-send reads backslash escapes in the body, and the desktop reads markup there.
        for special, plain in (("\\", "\\\\"), ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
            body = body.replace(special, plain)
        command = ["notify-send", "--app-name=AutoSteer", "--icon=autosteer", "--", title, body]
        launch(command, env, "Install libnotify-bin (Fedora: libnotify).")


def launch(command: Sequence[str], env: Mapping[str, str], hint: str = "") -> None:
    """Starts a program of the user's that may outlive us."""
    try:
        process = subprocess.Popen(
            command,
            env=for_user_program(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise Problem(f"`{command[0]}` cannot be started: {error.strerror}.", hint) from None
    threading.Thread(target=process.wait, daemon=True).start()
