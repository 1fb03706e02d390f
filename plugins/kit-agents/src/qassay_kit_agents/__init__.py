"""Runs an agent's programs apart from the lab, with a limited network."""

from qassay_kit_agents._endpoints import Endpoint
from qassay_kit_agents._program import Ending, Program
from qassay_kit_agents._run import run

__all__ = ["Ending", "Endpoint", "Program", "run"]
