"""What differs between the two databases: connecting, taking turns, and how they fail."""
