"""Runs OpenEvolve with a stand-in for its model, which at once replies with the next program.

Reads a job as JSON on stdin. Prints each program's score, and the time at which it was scored.
"""

import asyncio
import json
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from openevolve import OpenEvolve
from openevolve.config import Config, LLMModelConfig
from openevolve.llm.base import LLMInterface

JOB = json.load(sys.stdin)
NEXT = multiprocessing.Value("i", 0)  # OpenEvolve's workers are forked, so they share it


class Replay(LLMInterface):
    def __init__(self, config):
        self.model = config.name

    async def generate(self, prompt, **options):
        with NEXT.get_lock():
            NEXT.value += 1
            return f"```python\n{JOB['programs'][NEXT.value]}```"

    async def generate_with_context(self, system_message, messages, **options):
        return await self.generate("")


def main(folder):
    config = Config(log_level="ERROR", diff_based_evolution=False, language="python")
    config.llm.models = [LLMModelConfig(name="replay", init_client=Replay)]
    config.llm.evaluator_models = config.llm.models
    config.evaluator.parallel_evaluations = JOB["workers"]
    config.evaluator.cascade_evaluation = False
    config.database.num_islands = 3
    (folder / "seed.py").write_text(JOB["programs"][0])
    os.environ["SCORES"] = str(folder / "scores.jsonl")
    evaluator = Path(__file__).with_name("openevolve_evaluator.py")
    os.environ["WORK"] = JOB["work"]
    evolution = OpenEvolve(str(folder / "seed.py"), str(evaluator), config, str(folder))
    asyncio.run(evolution.run(iterations=len(JOB["programs"]) - 1))
    print(json.dumps([json.loads(line) for line in (folder / "scores.jsonl").open()]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
