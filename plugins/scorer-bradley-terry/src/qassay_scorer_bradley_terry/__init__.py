"""Rates agents on races by a Bradley-Terry fit."""

from collections.abc import Mapping
from typing import Any

import qassay
from qassay_scorer_bradley_terry._scorer import BradleyTerry


@qassay.hookimpl
def qassay_scorer(options: Mapping[str, Any]) -> qassay.Scorer:
    return qassay.parse(BradleyTerry, options)
