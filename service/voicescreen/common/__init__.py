"""General helpers, which know nothing of voices or models."""
