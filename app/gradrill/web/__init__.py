"""What every route shares: errors, guards, templates and paging."""
