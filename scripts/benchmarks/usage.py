"""What processes use. The agents' own processes are never counted."""

import psutil


def server_processes(app):
    server = psutil.Process(app.client.address.pid)
    return [server, *(child for child in server.children() if _is_watcher(child))]


def _is_watcher(process):
    try:
        return process.cmdline()[-1:] == ["watch"]
    except psutil.Error:  # A git that has just ended.
        return False


def megabytes(processes):
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def cpu_seconds(processes):
    """With that of the children that have ended, such as git."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)
