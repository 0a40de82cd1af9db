"""Gets each stored submission its grade, and then its explanation."""
