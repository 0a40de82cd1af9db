"""Puts the service together, and runs its timers and its demonstration."""
