"""The pages. Each calls a use case or a query, and holds no rule.

Every module here has a `router`, which the server finds for itself.
"""
