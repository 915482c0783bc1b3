"""Taking over another app's data."""
