"""`autosteer --host`: a server on another machine, reached through the user's own OpenSSH."""
