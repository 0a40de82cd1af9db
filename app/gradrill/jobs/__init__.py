"""Runs grading away from the requests that ask for it."""
