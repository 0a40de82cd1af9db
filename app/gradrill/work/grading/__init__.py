"""Gets each stored submission its grade."""
