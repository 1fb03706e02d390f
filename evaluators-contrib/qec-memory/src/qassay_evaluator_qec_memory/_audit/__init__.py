"""A second opinion on a score. It imports none of the scoring code, and not the QEC kit."""
