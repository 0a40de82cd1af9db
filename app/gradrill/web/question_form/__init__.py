"""The form that writes a problem file, for an author who would rather not write Python."""
