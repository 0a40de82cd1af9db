"""Timed papers. Each question is an attempt, whose draft is handed in when time is up."""
