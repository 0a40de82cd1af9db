"""Students' work and its marks. Each folder here imports only those listed after it.

enrolment, regrading, assignments, exams, attempts, grading, marks, rules, models
"""
