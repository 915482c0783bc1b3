"""A scratch installation with agents at work, for `scripts/demo` and `scripts/screenshots`."""
