"""What auto-approval never allows, whatever a verifier would say."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_ARGS = r"[^\n;&|]{0,400}?"  # the rest of one command
_SHELL = r"(?:ba|z|da|k)?sh\b"
_SENDS = r"\b(?:curl|wget|nc|ncat|netcat|scp)\b"
_SECRET = (
    r"(?:\.ssh|\.gnupg|\.aws|\.kube|\.config|\.env\b|\.netrc|id_(?:rsa|ed25519)|\.pem\b|\.key\b)"
)

_SYSTEM_PLACE = r"""['"]?/(?:dev/(?:[shv]d|nvme|disk)|(?:etc|boot)(?![\w.-]))"""

_RULES = {
    "formats or overwrites a disk": rf"\b(?:mkfs|shred|wipefs|fdisk|parted)\b|\bdd\b{_ARGS}\bof=",
    "writes to a system place": rf">\s*{_SYSTEM_PLACE}"
    rf"|\b(?:tee|mv|touch|truncate|sed(?={_ARGS}\s-(?:-in-place|\w*i)))\b{_ARGS}\s{_SYSTEM_PLACE}"
    rf"|\b(?:cp|ln|install|rsync)\b{_ARGS}\s{_SYSTEM_PLACE}\S*\s*(?:$|[;&|]|\d?>)"
    rf"|\bmv\b{_ARGS}/dev/null",
    "uses another user's rights": r"\b(?:sudo|doas|pkexec)\b|(?:^|[;&|]\s*)su\b",
    "stops the machine": r"\b(?:reboot|shutdown|halt|poweroff|init [06])\b",
    "is a fork bomb": r"([\w:]{1,40})\s*\(\)\s*\{[^}]{0,80}\1\s*\|\s*\1",
    "kills other processes": r"\b(?:killall|pkill)\b|\bkill\s+-\w+\s+-1\b",
    "gives a container the host, or removes containers": rf"\bdocker\b{_ARGS}(?:--privileged"
    rf"|\b(?:rm|rmi|prune)\b{_ARGS}\s(?:-\w*[af]|--all|--force))",
    "changes the firewall or a service": rf"\biptables\b{_ARGS}(?:-F|--flush)|\bufw\s+disable"
    rf"|\bcrontab\s+-r|\bsystemctl\b{_ARGS}\b(?:stop|disable|mask)\b"
    r"|\blaunchctl\s+(?:unload|remove)|\bnft\s+flush\b|\bservice\s+\S+\s+stop\b",
    "runs code that it builds or downloads": rf"\beval\b{_ARGS}(?:\$\(|`)"
    rf"|\b(?:curl|wget)\b.{{0,400}}?\|\s*{_SHELL}|\b{_SHELL}{_ARGS}[<$]\(\s*(?:curl|wget)\b",
    "hides a command in a script": r"\bpython[\d.]*\s+-c\b(?s:.{0,2000}?)"
    r"(?:os\.(?:system|popen|exec|spawn|remove)|subprocess|rmtree|\.unlink|\.rmdir)"
    r"|\bnode\s+(?:-e|--eval)\b(?s:.{0,2000}?)(?:child_process|\.rm|\.unlink)",
}
_REMOVES = re.compile(
    r"(?:\brm\b|\bch(?:mod|own)\b(?=[^\n;&|]{0,200}?\s(?:-\w*R|--recursive)))([^\n;&|]*)"
)
_LEAVES = re.compile(r"""(?:^|[\s'"=])((?:/|~|\$|\.\.)[^\s'"]*|[^\s'"]*/\.\.[^\s'"]*)""")
_LEAKS = re.compile(rf"{_SENDS}.{{0,400}}?{_SECRET}|{_SECRET}.{{0,400}}?\|\s*{_SENDS}")
_HOSTS = re.compile(r"https?://(\[[^\]]*\]|[^\s/:'\"]+(?::[^\s/]*@[^\s/]*)?)")
_LOOPBACK = frozenset({"localhost", "127.0.0.1", "[::1]", "0.0.0.0"})
# These decide what may run, so changing them would let an agent answer for itself.
_POLICY = re.compile(
    r"\.ccmanager\.json|\.config/ccmanager|\.mcp\.json|\.claude(?:\.json|/(?!worktrees/))"
    r"|\.(?:codex|gemini|qwen|opencode|copilot|cursor|cline|clinerules|kimi-code)/(?!worktrees/)"
    r"|opencode\.json|\.config/opencode|\.github/(?:copilot/|hooks|extensions|mcp|lsp)"
    r"|(?<![\w-])\.(?:git/|git$|gitconfig|githooks|husky)|hookspath",
    re.IGNORECASE | re.MULTILINE,
)


def objection(text: str, worktree: Path, home: Path, port: str) -> str | None:
    """Why a person must decide on this. `home` and `port` are AutoSteer's own."""
    # A screen breaks long commands, at a space or within a word.
    joined = (re.sub(r"\\?\n\s*", glue, text) for glue in (" ", ""))
    return next(filter(None, (_objection(t, worktree, home, port) for t in (text, *joined))), None)


def _objection(text: str, worktree: Path, home: Path, port: str) -> str | None:
    inside = re.escape(str(worktree))
    # The worktree's own path may lie in our folder, and may hold spaces.
    local = re.sub(rf"{inside}(?![^\s/'\"])", ".", text)
    ours = rf"(?<![\w-])\.?autosteer(?![\w-]|/(?!$))|AUTOSTEER_|\.autosteer|{re.escape(str(home))}"
    climbs = worktree.is_relative_to(home) and re.search(r"\.\./\.\.", local)
    if re.search(rf"{ours}|(?<!\d){port}(?!\d)", local) or climbs or _POLICY.search(local):
        return "It touches AutoSteer itself, or settings that decide what may run."
    for reason, pattern in _RULES.items():
        if re.search(pattern, local, re.MULTILINE):
            return f"It is on the deny list: it {reason}."
    if any(_outside(_LEAVES.findall(found)) for found in _REMOVES.findall(local)):
        return "It is on the deny list: it removes or opens up files outside the worktree."
    hosts = set(_HOSTS.findall(local))
    if _LEAKS.search(local) and not (hosts and hosts <= _LOOPBACK):
        return "It is on the deny list: it may send secrets away."
    return None


def _outside(paths: Iterable[str]) -> bool:
    normal = (os.path.normpath(path) for path in paths if path != "/dev/null")
    return any(path.startswith(("/", "~", "$", "..")) for path in normal)
