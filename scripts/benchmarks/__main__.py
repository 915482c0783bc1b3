"""Runs the benchmarks, and prints one table. It exits with 1 on a missed target or an error."""

import argparse
import pkgutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import closing
from importlib import import_module
from pathlib import Path

from scripts.benchmarks import SLOWER, Row, earlier
from tests.support.app import App

PROGRAMS = ("__main__", "blank_window", "stamp")
LINE = "| {:<64} | {:>10} | {:<38} | {:>6} | {:>10} | {:<6} |"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value < 10 else f"{value:.1f}"


def cells(row: Row) -> list[str]:
    scale = f" {row.unit}" if row.ratio is None else "x"
    peers = ({} if row.peer_value is None else {row.peer: row.peer_value}) | row.others
    return [
        row.name,
        f"{number(row.value)} {row.unit}",
        "; ".join(f"{peer} {number(value)} {row.unit}" for peer, value in peers.items()),
        "" if row.ratio is None else f"{row.ratio:.2f}x" if row.ratio >= 0.005 else "<0.01x",
        "" if row.limit is None else f"≤ {row.limit:.4g}{scale}",
        "" if row.limit is None else "met" if row.met else "MISSED",
    ]


def beside_earlier(row: Row, commit: str, before: dict[str, float]) -> list[Row]:
    if not (value := before.get(row.name)):
        return [row]
    return [row, Row("  and beside the earlier commit", row.value, row.unit, SLOWER, commit, value)]


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    names = (found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = {n: import_module(f"scripts.benchmarks.{n}") for n in names if n not in PROGRAMS}
    topics = {name: m.measure for name, m in modules.items() if hasattr(m, "measure")}
    usual = [name for name in topics if not hasattr(modules[name], "ON_REQUEST")]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "topic", nargs="*", help=f"of {', '.join(topics)}; by default all but real, soak and wide"
    )
    parser.add_argument("--beside", metavar="COMMIT", help="also run that commit's benchmarks")
    options = parser.parse_args()
    wanted = options.topic or usual
    if unknown := set(wanted) - set(topics):
        parser.error(f"no topic {', '.join(unknown)}; there are {', '.join(topics)}")
    print(LINE.format("Measure", "AutoSteer", "Beside", "Ratio", "Target", ""))
    print(LINE.replace(":", ":-").format(*[""] * 6))
    all_met = True
    for name in wanted:
        began = time.monotonic()
        try:
            before = earlier.figures(options.beside, name) if options.beside else {}
            with tempfile.TemporaryDirectory() as folder, closing(App(Path(folder))) as app:
                for measured in topics[name](app):
                    for row in beside_earlier(measured, options.beside, before):
                        print(LINE.format(*cells(row)), flush=True)
                        all_met &= row.met
        except Exception:  # The other topics are still worth their minutes.
            traceback.print_exc()
            all_met = False
        print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    sys.exit(0 if all_met else 1)


main()
