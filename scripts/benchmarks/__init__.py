"""Measures AutoSteer beside its peers. To add a row, see `__main__.ROWS`."""
