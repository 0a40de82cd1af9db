"""A student's work on one variant of a problem: the draft, submissions and grades."""
