"""Grading with no server: from files, for a repository, a whole class or Gradescope."""
