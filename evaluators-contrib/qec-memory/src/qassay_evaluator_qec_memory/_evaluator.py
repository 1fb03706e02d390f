"""Scores memory circuits by their logical error under noise that it inserts."""

import functools
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

import qassay
from qassay import Attack, Auditor, Call, Checklist, Rubric, Score, Stage
from qassay_evaluator_qec_memory._config import Config
from qassay_evaluator_qec_memory._rubric import rubric


class QecMemory(qassay.ProgramEvaluator):
    """Scores memory circuits by their logical error under noise that it inserts."""

    version: ClassVar[int] = 2
    config_type: ClassVar[type] = Config

    def __init__(self, config: Config) -> None:
        self._config = config

    @functools.cached_property
    def rubric(self) -> Rubric:
        return rubric(self._config)

    def calls(self, stage: Stage) -> Sequence[Call]:
        return self._config.sizes

    def score(self, artifacts: Sequence[Any], stage: Stage, rng: np.random.Generator) -> Score:
        # These import Stim, which only the processes that score should pay for.
        from qassay_evaluator_qec_memory._guardrails import Memory, admit
        from qassay_evaluator_qec_memory._scoring import score

        config = self._config
        checklist = Checklist(self.rubric.guardrails)
        if len(artifacts) != len(config.sizes):
            checklist.reject("parse", f"{len(artifacts)} circuits for {len(config.sizes)} calls")
        memories = [
            Memory(artifact, distance, rounds, config)
            for artifact, (distance, rounds) in zip(artifacts, config.sizes, strict=True)
        ]
        admit(memories, stage, checklist)
        return score(memories, config, stage, checklist.checks, rng)

    def auditor(self) -> Auditor:
        from qassay_evaluator_qec_memory._audit.auditor import MemoryAuditor

        return MemoryAuditor(self._config)

    def attacks(self) -> Sequence[Attack]:
        from qassay_evaluator_qec_memory._attacks import ATTACKS

        return ATTACKS


@qassay.hookimpl
def qassay_evaluator() -> type[QecMemory]:
    return QecMemory
