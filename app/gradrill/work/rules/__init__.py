"""What a person may be dealt or shown, and when their work is due."""
