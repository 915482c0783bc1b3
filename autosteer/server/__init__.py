"""The process that owns everything. Windows and the CLI are its clients."""
