"""The tasks of the hidden circuit."""
