"""Calibrate a net-zero CZ gate through a distorted flux line."""
