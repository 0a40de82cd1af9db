"""Homework and exams that a course sets for credit."""
