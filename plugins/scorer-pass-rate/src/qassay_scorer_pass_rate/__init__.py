"""Ranks agents by their share of passed trials."""

from collections.abc import Mapping
from typing import Any

import qassay
from qassay_scorer_pass_rate._scorer import PassRate


@qassay.hookimpl
def qassay_scorer(options: Mapping[str, Any]) -> qassay.Scorer:
    return qassay.parse(PassRate, options)
