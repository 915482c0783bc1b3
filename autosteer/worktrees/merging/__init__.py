"""Getting work into its parent: conflicts, merges, updates and pull requests."""
