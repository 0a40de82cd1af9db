"""What is worked out from students' work: exports, insight, the planner and personal data."""
