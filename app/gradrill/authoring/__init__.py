"""Instructors' own problems: drafts, previews, the check and publishing."""
