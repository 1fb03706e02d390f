"""Parallel work that outlives its workers, and the local executor."""

from qassay_kit_workers._local import use_one_thread
from qassay_kit_workers._workers import POLL_S, Lost, Work, Workers

__all__ = ["POLL_S", "Lost", "Work", "Workers", "use_one_thread"]
