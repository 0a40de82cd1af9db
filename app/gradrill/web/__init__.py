"""HTTP only: the API, the pages, and what their routes share."""
