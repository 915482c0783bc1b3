"""The operating system: paths, environments, processes and the desktop."""
