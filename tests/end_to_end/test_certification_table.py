import runpy
from pathlib import Path

import qassay


def test_the_present_version_of_every_task_is_certified():
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools/certification.py"))
    rows = tool["rows"](tool["PAGE"].read_text(encoding="utf-8"))
    ours = [p.name for p in qassay.installed("tasks") if p.distribution.startswith("qassay-")]
    certified = {name: int(row[1]) for name, row in rows.items() if row[2].startswith("yes")}
    assert certified == {name: qassay.load("tasks", name).version for name in ours}
