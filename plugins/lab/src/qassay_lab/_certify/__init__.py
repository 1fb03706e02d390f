"""Certification: fresh instances show that a task rewards good work, and nothing else."""
