"""Sessions that run a program in a PTY, with a screen model that outlives every viewer."""
