"""Settings: one schema, read from layered files."""
