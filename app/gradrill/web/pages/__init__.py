"""The pages. Each calls a use case or a query, and holds no rule."""
