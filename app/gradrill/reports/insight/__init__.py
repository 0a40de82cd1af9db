"""What a class gets wrong, and who needs help. It counts, and claims only what the counts bear."""
