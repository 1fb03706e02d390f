"""The Conjecture Engine: falsifiable claims about ansatzes, tested on fresh circuits."""

from qassay_conjectures._conjecture import Conjecture, conjecture_schema
from qassay_conjectures._digest import archive_digest
from qassay_conjectures._ledger import read_counterexample, read_ledger
from qassay_conjectures._proposing import propose
from qassay_conjectures._reading import parse_conjectures, read_conjectures
from qassay_conjectures._records import Effort, Entry, Evidence, Ledger, Result, Round
from qassay_conjectures._review import accept, add, edit, reject
from qassay_conjectures._testing import Progress, run_tests

__all__ = [
    "Conjecture",
    "Effort",
    "Entry",
    "Evidence",
    "Ledger",
    "Progress",
    "Result",
    "Round",
    "accept",
    "add",
    "archive_digest",
    "conjecture_schema",
    "edit",
    "parse_conjectures",
    "propose",
    "read_conjectures",
    "read_counterexample",
    "read_ledger",
    "reject",
    "run_tests",
]
