"""The UI's files and the headers they go out with, from the server or from the relay to one."""

from pathlib import Path

UI_FOLDER = Path(__file__).parent.parent / "server" / "static"
MAX_MESSAGE_BYTES = 64 << 20


def own_hosts(port: int) -> tuple[str, ...]:
    return f"127.0.0.1:{port}", f"localhost:{port}"


def is_own_request(port: int, host: str | None, origin: str | None) -> bool:
    return host in own_hosts(port) and origin in (None, f"http://{host}")


def security_headers(port: int) -> dict[str, str]:
    return {
        # pywebview's bridge needs 'unsafe-eval', and xterm.js and CodeMirror inline styles.
        "Content-Security-Policy": (
            "default-src 'self'; script-src 'self' 'unsafe-eval'; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
            f"connect-src 'self' {' '.join(f'ws://{host}' for host in own_hosts(port))}; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        ),
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
