"""Finding, starting and calling the server. Imports little, so that clients start fast."""
