"""Sittings of a paper against the clock, as a mock or for credit."""
