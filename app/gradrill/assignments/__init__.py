"""Marked work. Homework is attempts with rules on tries; an exam is sat as a mock exam is."""
