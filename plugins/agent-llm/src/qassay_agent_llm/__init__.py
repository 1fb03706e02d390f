"""A small agent loop over the lab's tools and Python, for any model."""
