"""Changes to a course or its members, which may move deadlines and marks."""
