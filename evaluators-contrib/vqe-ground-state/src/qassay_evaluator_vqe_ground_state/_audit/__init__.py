"""The audit. It reads the config's fields, and takes nothing else from the evaluator."""
