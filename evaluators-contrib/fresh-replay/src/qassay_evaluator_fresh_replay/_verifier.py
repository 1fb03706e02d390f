"""The checks: the answer can be run, it runs, and its metrics keep to their limits."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from qassay import (
    Bluff,
    Check,
    Estimate,
    Evidence,
    Instance,
    Invalid,
    Judgement,
    VerifierTool,
)
from qassay_evaluator_fresh_replay._criteria import Criteria, ReplayFailed

SECOND_LOOK = 8
"""How many times more draws are taken when sampling noise could decide the verdict."""


class ReplayVerifier:
    """A calibration, pulse, decoder or protocol, judged by what it does on fresh hidden draws."""

    version: ClassVar[int] = 1
    needs_truth: ClassVar[bool] = True
    tools: Sequence[VerifierTool] = ()

    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria

    @property
    def answer_type(self) -> type:
        return self._criteria.answer_type

    def admit(self, answer: Any, evidence: Evidence) -> Sequence[Check]:
        try:
            self._criteria.prepare(evidence.spec, answer)
        except Invalid as fault:
            return [Check("form", "failed", str(fault))]
        return [Check("form", "passed", "the answer can be run on this device")]

    def judge(
        self, answer: Any, evidence: Evidence, truth: Instance | None, rng: np.random.Generator
    ) -> Judgement:
        assert truth is not None
        limits = self._criteria.limits
        prepared = self._criteria.prepare(evidence.spec, answer)
        detail = "ran on fresh draws"
        try:
            metrics = self._replay(prepared, truth, rng, 1)
            if self._noise_could_decide(metrics):
                metrics = self._replay(prepared, truth, rng, SECOND_LOOK)
                detail += f", and again on {SECOND_LOOK} times as many, as the result was close"
        except ReplayFailed as failure:
            unreached = (Check(limit.metric, "skipped", "not reached") for limit in limits)
            return Judgement((Check("replay", "failed", str(failure)), *unreached))
        checks = (limit.check(metrics[limit.metric]) for limit in limits)
        return Judgement((Check("replay", "passed", detail), *checks), metrics)

    def bluffs(self, truth: Instance) -> Mapping[str, Bluff]:
        return {}

    def _replay(
        self, prepared: Any, truth: Instance, rng: np.random.Generator, scale: int
    ) -> Mapping[str, Estimate]:
        metrics = self._criteria.replay(prepared, truth, rng, scale)
        for name, metric in metrics.items():
            if not all(map(math.isfinite, (metric.value, metric.low, metric.high))):
                raise ReplayFailed(f"the answer gives no finite {name}")
        return metrics

    def _noise_could_decide(self, metrics: Mapping[str, Estimate]) -> bool:
        in_doubt = False
        for limit in self._criteria.limits:
            if limit.is_in_doubt(metrics[limit.metric]):
                in_doubt = True
            elif not limit.admits(metrics[limit.metric].value):
                return False
        return in_doubt
