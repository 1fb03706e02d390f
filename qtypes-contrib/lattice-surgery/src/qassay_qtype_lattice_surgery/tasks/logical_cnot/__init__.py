"""Calibrate the decoders of a logical CNOT."""
