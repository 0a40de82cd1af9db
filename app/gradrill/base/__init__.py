"""What every layer stands on: the database, settings, errors, mail, limits, logs and threads."""
