"""Moves attempts to a corrected version: a dry run proposes new marks, and then is applied."""
