"""Predict the pair correlations of a 60-qubit circuit at unseen inputs."""
