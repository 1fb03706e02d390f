"""Confines any command to a set of paths, for kits that run more than candidates."""

from qassay_kit_sandbox._confine.interpreter import environment, python_paths
from qassay_kit_sandbox._confine.launch import Confined, private_folder
from qassay_kit_sandbox._confine.policy import Policy

__all__ = ["Confined", "Policy", "environment", "private_folder", "python_paths"]
