"""The problems on offer, and their immutable versions."""
