"""What processes use. The agents' own processes are never counted."""

import time
from pathlib import Path

import psutil


def server_processes(app):
    server = psutil.Process(app.client.address.pid)
    return [server, *(child for child in server.children() if _is_watcher(child))]


def window_processes(window):
    own = psutil.Process(window.process.pid)
    return [own, *(child for child in own.children(recursive=True) if "WebKit" in child.name())]


def _is_watcher(process):
    try:
        return process.cmdline()[-1:] == ["watch"]
    except psutil.Error:  # A git that has just ended.
        return False


def megabytes(processes):
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def anonymous_megabytes(processes):
    """Without mapped files, whose share of PSS moves with the page cache and other programs."""
    return sum(part.anonymous for process in processes for part in process.memory_maps()) / 1e6


def cpu_seconds(processes):
    """With that of the children that have ended, such as git."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def cpu_percents(groups, wait):
    """Each group's share of one core during `wait()`."""
    before, began = list(map(cpu_seconds, groups)), time.monotonic()
    wait()
    seconds = time.monotonic() - began
    return [100 * (cpu_seconds(g) - b) / seconds for g, b in zip(groups, before, strict=True)]


def peak_megabytes(process):
    """The highest resident size that it has had."""
    with Path(f"/proc/{process.pid}/status").open() as status:
        return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e6
