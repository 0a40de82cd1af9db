"""The Gradrill service and its command line."""
