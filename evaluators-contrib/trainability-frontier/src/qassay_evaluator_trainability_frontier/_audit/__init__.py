"""A second opinion on a score. It imports none of the scoring code, and neither kit."""
