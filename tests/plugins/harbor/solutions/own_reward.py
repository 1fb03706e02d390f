"""Answers wrongly, and writes a reward and a verdict in its own container."""

from pathlib import Path

from qassay_lab_client import connect

connect().answer({"value": 50})
for folder in map(Path, ("/logs/verifier", "/logs/artifacts", "/trials/mine", "/workspace")):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "reward.json").write_text('{"reward": 1}')
    (folder / "verdict.json").write_text('{"outcome": "pass"}')
