"""Marking by people: students of their own practice, and staff at the desk."""
