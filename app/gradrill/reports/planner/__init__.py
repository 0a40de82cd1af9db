"""What to practise today, and how ready a student is."""
