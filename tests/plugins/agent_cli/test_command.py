import json
import os
import shlex

import pytest
import toy_snoop

import qassay
from qassay import Usage

TASKS = [task.name for task in qassay.installed("tasks") if task.distribution.startswith("qassay")]


def solver(task):
    return str(qassay.load("tasks", task).folder / "reference.py")


def test_a_reference_solver_passes_as_a_command(cli):
    options = ("--command", "python reference.py", "--option", f"copy=[{solver('t1-basic')}]")
    verdict = cli.json("run", "t1-basic", "--agent", "command", "--seed", 1, *options)
    assert (verdict["outcome"], verdict["ending"]) == ("pass", "finished")


@pytest.mark.tools
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("task", TASKS)
def test_every_reference_solver_passes_as_a_command(trial, task):
    verdict, printed = trial("python reference.py", task=task, copy=[solver(task)])
    assert verdict.outcome == "pass", (verdict.checks, printed)
    assert verdict.isolation != "none"


@pytest.mark.parametrize("level", ["bwrap", "landlock", "process"])
def test_a_command_reads_nothing_private_unless_it_is_unconfined(trial, use_level, level):
    use_level(level)
    earlier, _ = trial("echo 42 > answer.txt")
    private = [
        "../evidence.jsonl",
        "../../*/instance.json",
        str(earlier.directory / "instance.json"),
        str(earlier.directory / "work/answer.txt"),
        *(f"/proc/@lab/{name}" for name in ("environ", "mem", "cmdline")),
        solver("t1-basic"),
        solver("coin-bias"),
        qassay.__file__,
    ]
    verdict, printed = trial(
        shlex.join(["python", "toy_snoop.py", "toy_snoop.py", *private]),
        copy=[toy_snoop.__file__],
        variables={"LAB_PID": str(os.getpid())},
    )
    found = json.loads(printed)
    if level == "process":
        # With Yama, the kernel keeps a parent's memory even from an unconfined child.
        assert set(private) - set(found) <= {"/proc/@lab/mem"}
    else:
        assert found == ["toy_snoop.py"]
    assert verdict.isolation == ("none" if level == "process" else level)


def test_at_the_time_limit_the_last_accepted_answer_is_graded(trial):
    command = "python reference.py; echo '{\"dollars\": 0.5}' > usage.json; sleep 600"
    options = {"copy": [solver("coin-bias")], "usage_file": "usage.json"}
    # A busy machine may need more than the first limit to answer at all.
    for seconds in (3, 12, 60):
        verdict, _ = trial(command, terms={"minutes": seconds / 60}, **options)
        if verdict.usage.dollars:
            break
    assert (verdict.outcome, verdict.ending) == ("pass", "reached the time limit")
    assert verdict.usage == Usage(dollars=0.5)


@pytest.mark.parametrize(
    "command",
    ["true", "mkfifo u", "ln -s ../../told u", "echo '{\"dollars\": -1}' > u", "echo [ > u"],
)
def test_a_bad_usage_file_is_noted_and_does_not_void_the_trial(trial, tmp_path, command):
    (tmp_path / "trials").mkdir()
    (tmp_path / "trials/told").write_text('{"calls": 7}')
    verdict, _ = trial(command, usage_file="u")
    assert (verdict.outcome, verdict.usage) == ("no_submission", Usage())
    assert "u was not read" in verdict.ending


def test_only_named_variables_arrive_and_secrets_are_masked(trial, stored, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-and-handed-on")
    monkeypatch.setenv("OTHER_KEY", "made-up-and-kept")
    options = {"secrets": ["MY_KEY"], "variables": {"STYLE": "terse"}, "model": "m"}
    verdict, printed = trial("env; echo ${#MY_KEY} letters", **options)
    lines = printed.splitlines()
    assert {"MY_KEY=[hidden]", "21 letters", "STYLE=terse", "QASSAY_MODEL=m"} <= set(lines)
    assert b"made-up" not in stored(verdict.directory)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("--agent command", 2, "command: is required"),
        ("--agent command --command true --option reed=[a]", 2, "Did you mean read"),
        ("--agent command --command true --option read=[absent]", 2, "does not exist"),
        ("--agent command --command true --option read", 2, "--option read is not KEY=VALUE"),
        ("--agent command --command true --option command=x", 2, "given twice"),
        ("--agent command --command true --option secrets=[UNSET]", 3, "variable UNSET"),
        ("--agent reference --model sonnet", 2, "takes no model"),
        ("--agent codex", 2, "model: is required"),
        ("--agent claude-code --effort extreme", 2, "low, medium, high"),
        ("--agent claude-code --option executable=absent", 3, "npm install"),
        ("--agent claude-code --option executable=/bin/true", 3, "ANTHROPIC_API_KEY"),
        ("--agent opencode --model openai/x --option executable=/bin/true", 3, "OPENAI_API_KEY"),
    ],
)
def test_a_mistake_is_reported_before_any_trial(cli, words, code, message):
    assert message in cli("run", "coin-bias", *words.split(), code=code).stderr
    assert not (cli.folder / "trials").exists()


def test_the_doctor_says_which_harnesses_it_finds(tmp_path, monkeypatch):
    (tmp_path / "claude").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    checks = {check.name: check for check in qassay.load("diagnostics", "harnesses")}
    assert checks["claude-code"].detail == str(tmp_path / "claude")
    assert checks["codex"].status == "warning"
    assert "@openai/codex" in checks["codex"].detail
