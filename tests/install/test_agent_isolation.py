"""An agent beside an installed copy, whose tasks share site-packages with its NumPy."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import toy_snoop

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def opt(repository, uv, tmp_path_factory):
    """Like /opt: the source, the environment, the trials and a harness, side by side."""
    folder = tmp_path_factory.mktemp("opt")
    shutil.copytree(repository, folder / "source", ignore=shutil.ignore_patterns(".git"))
    uv("venv", "--python", sys.executable, folder / "env")
    options = ("--no-editable", "--constraints", folder / "source/constraints.txt")
    uv("pip", "install", "--python", folder / "env", *options, f"{folder}/source[agents]")
    shutil.copy(toy_snoop.__file__, folder / "snoop.py")
    return folder


def trial(run, opt, level, *options, code):
    qassay = shlex.join([str(opt / "env/bin/qassay"), "run", "t1-basic", "--seed", "1", "--json"])
    # The shell becomes qassay, so it knows the lab's process id.
    script = f'LAB_PID=$$ exec {qassay} --out {shlex.quote(str(opt / "trials"))} "$@"'
    done = run("sh", "-c", script, "sh", *options, cwd="/", code=code, QASSAY_ISOLATION=level)
    return json.loads(done.stdout)


@pytest.mark.parametrize("level", ["bwrap", "landlock", "process"])
def test_a_command_reads_nothing_private_unless_it_is_unconfined(run, opt, level):
    (solver,) = opt.glob(
        "env/lib/*/site-packages/qassay_qtype_transmon/tasks/t1_basic/reference.py"
    )
    (source,) = opt.glob("source/*/transmon/src/*/tasks/t1_basic/reference.py")
    agent = ("--agent", "command", "--option", f"read=[{opt}]")
    solving = ("--command", "python reference.py", "--option", f"copy=[{solver}]")
    earlier = trial(run, opt, level, *agent, *solving, code=0)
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
        run, opt, level, *agent, "--command", command, "--option", "secrets=[LAB_PID]", code=1
    )
    found = json.loads(Path(verdict["directory"], "work/found.json").read_text())
    assert found == [public, *(private if level == "process" else [])]
