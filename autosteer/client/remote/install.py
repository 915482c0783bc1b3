"""Finding AutoSteer on the remote machine, and copying it there."""

import platform
from collections.abc import Callable
from pathlib import Path

from autosteer import __version__
from autosteer.client.remote.ssh import Script, Ssh, say
from autosteer.system import bundle
from autosteer.system.errors import Problem

_TARGET = ".local/bin/autosteer"
# A command run through ssh gets a short PATH, so the usual places are tried too.
_START = f"""found=
for program in "$HOME/{_TARGET}" "$(command -v autosteer)" \
    /Applications/AutoSteer.app/Contents/MacOS/autosteer; do
  [ -x "$program" ] || continue
  found=$("$program" --version 2>&1 </dev/null | tail -n 1)
  if [ "$found" = "autosteer {__version__}" ]; then
    {say("echo ready")}; {say('exec "$program" remote-end')}
  fi
done; {say('echo "found $found"')}; exit"""
# The new file must run before it replaces the old one, whose server goes on working.
_RECEIVE = (
    f'to="$HOME/{_TARGET}"; mkdir -p "$HOME/.local/bin" && cat >"$to.new" && chmod 755 "$to.new" '
    '&& "$to.new" --version && mv -f "$to.new" "$to" || { rm -f "$to.new"; exit 1; }'
)


def start_remote_end(
    ssh: Ssh, host: str, binary: Path | None, consent: Callable[[str], None] | None
) -> Script:
    """`consent` raises if the user says no. Without it, nothing is copied."""
    script = ssh.run(_START)
    answer = script.answer()
    if answer == "ready":
        return script
    if answer is None:
        raise Problem(f"The link to {host} failed: {script.complaint()}.", code="unreachable")
    script.close()
    found = answer.removeprefix("found").strip()
    if not found:
        state = f"AutoSteer is not installed on {host}."
    elif found.startswith("autosteer "):
        state = f"{host} has AutoSteer {found.split()[-1]}, and this is {__version__}."
    else:
        state = f"AutoSteer does not run on {host}: {found.rstrip('.')}."
    name = f"autosteer-{ssh.system.lower().replace(' ', '-')}"
    is_linux = ssh.system.startswith("Linux")
    binary = binary or (_own_file(ssh.system) if is_linux else None)
    if not (binary and consent):
        option = f", or name a copy of {name} with --binary" if is_linux else ""
        raise Problem(state, f"Install AutoSteer {__version__} there{option}.", "not_installed")
    consent(f"{state} This copies {binary} to ~/{_TARGET} there.")
    ssh.send(binary, _RECEIVE)
    return start_remote_end(ssh, host, None, None)


def _own_file(system: str) -> Path | None:
    fits = system == f"{platform.system()} {platform.machine()}"
    return bundle.installed_file if fits else None
