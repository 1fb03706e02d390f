"""Two transmons with flux-tuned coupling, with their tasks."""
