"""What each student has earned in marked work."""
