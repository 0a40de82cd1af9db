"""One student at one question."""
