"""Each worktree's own block of ports, and which ports its programs listen on."""

import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from autosteer.git.crypt import guard
from autosteer.git.hidden_copies import excludes_config
from autosteer.git.own_config import including
from autosteer.store.database import Database
from autosteer.worktrees.catalog.records import Records

BLOCK = 10
# Above the usual development ports, and below those that the system hands out by itself.
PORTS = range(20_000, 32_000, BLOCK)


def worktree_variables(database: Database, worktree_id: str) -> dict[str, str]:
    """What all that runs in a worktree gets. Its block is chosen the first time."""
    own = "SELECT port FROM ports WHERE worktree_id = ?"
    if not database.read(own, (worktree_id,)):
        with database.write() as connection:
            gone = "SELECT id FROM worktrees WHERE state = 'gone' AND id != ?"
            connection.execute(f"DELETE FROM ports WHERE worktree_id IN ({gone})", (worktree_id,))
            taken = {row[0] for row in connection.execute("SELECT port FROM ports")}
            if port := next((p for p in PORTS if p not in taken and _is_free(p)), None):
                connection.execute("INSERT OR IGNORE INTO ports VALUES (?, ?)", (port, worktree_id))
    rows = database.read(own, (worktree_id,))
    port_variable = {"AUTOSTEER_PORT": str(rows[0][0])} if rows else {}
    record = Records(database).find(worktree_id)
    files = (find(Path(record.path)) for find in (guard, excludes_config) if record)
    return {"AUTOSTEER_WORKTREE_ID": worktree_id, **port_variable, **including(files)}


def listening_ports(leaders: Mapping[int, bool]) -> list[int]:
    """List the ports of what these processes have started. Each id says if it is a known agent's.

    An agent's own port is nothing to browse. Its program may be a launcher's child, and its MCP
    servers are children too, but they stay in its process group, which its commands leave.
    """
    found: set[int] = set()
    for pid, is_agent in leaders.items():
        with suppress(psutil.Error):
            for process in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.Error, OSError):
                    if not is_agent or os.getpgid(process.pid) != pid:
                        sockets = process.net_connections("tcp")
                        found |= {s.laddr[1] for s in sockets if s.laddr and s.status == "LISTEN"}
    return sorted(found)


def _is_free(first: int) -> bool:
    try:
        for port in range(first, first + BLOCK):
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True
