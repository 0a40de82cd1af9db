"""The judge's process, and how jobs reach it."""
