"""An agent beside an installed copy, whose tasks share site-packages with its NumPy."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import toy_snoop

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]
ROOT = Path(__file__).parents[2]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None, code=0, **variables):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=CLEAN | variables, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def opt(tmp_path_factory):
    """Like /opt: the source, the environment, the trials and a harness, side by side."""
    folder = tmp_path_factory.mktemp("opt")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / "source" / name)
    uv = os.environ.get("UV", "uv")
    run(uv, "venv", "--python", sys.executable, folder / "env")
    pins = ("--constraints", ROOT / "constraints.txt")
    run(
        uv,
        "pip",
        "install",
        "--python",
        folder / "env",
        "--no-editable",
        *pins,
        f"{folder}/source[agents]",
    )
    shutil.copy(toy_snoop.__file__, folder / "snoop.py")
    return folder


def trial(opt, level, *options, code):
    qassay = shlex.join([str(opt / "env/bin/qassay"), "run", "t1-basic", "--seed", "1", "--json"])
    # The shell becomes qassay, so it knows the lab's process id.
    script = f'LAB_PID=$$ exec {qassay} --out {shlex.quote(str(opt / "trials"))} "$@"'
    printed = run("sh", "-c", script, "sh", *options, cwd="/", code=code, QASSAY_ISOLATION=level)
    return json.loads(printed)


@pytest.mark.parametrize("level", ["bwrap", "landlock", "process"])
def test_a_command_reads_nothing_private_unless_it_is_unconfined(opt, level):
    (solver,) = opt.glob(
        "env/lib/*/site-packages/qassay_qtype_transmon/tasks/t1_basic/reference.py"
    )
    (source,) = opt.glob("source/*/transmon/src/*/tasks/t1_basic/reference.py")
    agent = ("--agent", "command", "--option", f"read=[{opt}]")
    solving = ("--command", "python reference.py", "--option", f"copy=[{solver}]")
    earlier = trial(opt, level, *agent, *solving, code=0)
    assert earlier["isolation"] == ("none" if level == "process" else level)

    public = str(opt / "snoop.py")
    private = [
        "../evidence.jsonl",
        f"{earlier['directory']}/instance.json",
        str(solver),
        str(source),
    ]
    private += ["/proc/@lab/environ", "/proc/@lab/cmdline"]
    command = f"{shlex.join(['python', public, public, *private])} > found.json"
    verdict = trial(
        opt, level, *agent, "--command", command, "--option", "secrets=[LAB_PID]", code=1
    )
    found = json.loads(Path(verdict["directory"], "work/found.json").read_text())
    assert found == [public, *(private if level == "process" else [])]
