"""The viewer's first page of a large search and of a large campaign, with nothing cached.

Its peer is the host's own reader, which only reads the same files. The folders are a real search
and a real trial, copied many times with other ids and outcomes. To keep them, and open them in a
browser: `python bench_viewer.py DIR`.
"""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from timing import Row, side_by_side

from qassay_discovery import RunFolder, discover
from qassay_lab import read_trials, run_trial
from qassay_viewer._address import Address
from qassay_viewer._folder import Folder
from qassay_viewer._pages import content
from qassay_viewer._site import Site

CANDIDATES = 5000
AGENTS, TASKS, RACES, REPEATS = 17, 42, 7, 3
CATEGORIES = ("characterization", "control", "error_correction", "compilation", "simulation")


def large_run(folder):
    settings = ["mutator.llm_share=0", "budget.max_evaluations=100"]
    run = discover("w-state", settings=settings, out=folder).path.rename(folder / "run")
    real = [json.loads(file.read_text()) for file in sorted(run.glob("candidates/*.json"))]
    rng = random.Random(0)
    scored = [candidate["id"] for candidate in real if candidate["status"] == "scored"]
    for number in range(len(real), CANDIDATES):
        place = {"id": f"c-{number:04d}", "generation": 1 + (number - 1) // 12}
        copy = rng.choice(real[1:]) | place | {"parent": rng.choice(scored[-200:])}
        (run / "candidates" / f"{copy['id']}.json").write_text(json.dumps(copy, indent=1))
        scored += [copy["id"]] * (copy["status"] == "scored" and rng.random() < 0.2)


def large_campaign(folder):
    real = run_trial("t1-basic", seed=1, out=folder / ".real").directory
    verdict = json.loads((real / "verdict.json").read_text())
    rng = random.Random(0)
    for agent in range(AGENTS):
        for task in range(TASKS + RACES):
            for repeat in range(1, REPEATS + 1):
                names = {"agent": f"agent-{agent}", "task": f"task-{task}", "repeat": repeat}
                passed = rng.random() < (1 - agent / AGENTS) * (1 - task % 7 / 9)
                failure = rng.choice(["science", "contract", "no_submission"])
                metric = dict.fromkeys(("value", "low", "high"), rng.gauss(agent, 5))
                changes = {
                    "outcome": "pass" if passed else failure,
                    "category": CATEGORIES[task % len(CATEGORIES)],
                    "condition": "standard",
                    "evidence_head": f"{agent} {task} {repeat}",
                    "race": {"metric": "cost", "direction": "min"} if task >= TASKS else None,
                    "metrics": {"cost": metric | {"method": "exact"}},
                    "usage": {"calls": 40, "dollars": rng.random() * 1.3 ** (agent % 11)},
                }
                place = folder / "campaign/trials/{agent}/standard/{task}/{repeat}".format(**names)
                trial = shutil.copytree(real, place / real.name, copy_function=_link)
                (trial / "verdict.json").unlink()
                (trial / "verdict.json").write_text(json.dumps(verdict | names | changes, indent=1))


def _link(source, copy):
    Path(copy).hardlink_to(source)


def first_page(folder, address):
    html = content(Site(Folder(folder), live=True), address)
    assert "data-figure" in html
    assert "Problems" not in html


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large_run(folder)
        ours_s, peer_s = side_by_side(
            lambda: first_page(folder, Address("run")),
            lambda: list(RunFolder(folder / "run").candidates()),
            rounds=3,
        )
        yield Row(f"first page, {CANDIDATES:,} candidates", ours_s, "only reading", peer_s, 0.5)
        large_campaign(folder)
        ours_s, peer_s = side_by_side(
            lambda: first_page(folder, Address("campaign", "results")),
            lambda: read_trials(folder / "campaign"),
            rounds=3,
        )
        trials = AGENTS * (TASKS + RACES) * REPEATS
        yield Row(f"first page, {trials:,} trials", ours_s, "only reading", peer_s, 0.33)


if __name__ == "__main__":
    large_run(Path(sys.argv[1]))
    large_campaign(Path(sys.argv[1]))
