"""From tables to a study: filters, scale, depth, roles and the truth."""
