"""Looking after a server: backups, logs and metrics."""
