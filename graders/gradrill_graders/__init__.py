"""Marking, with no web and no database.

This file imports nothing: the student's process loads it, and must not inherit a reference.
"""
