"""Each scaffold as a third party meets it: written, installed, used by name, tested, removed."""

import json
import shlex
import tomllib

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]
NAME = "tin-can2"


def blocks(package):
    """The commands in each shell block of its README."""
    parts = (package / "README.md").read_text().split("```sh\n")[1:]
    return [[shlex.split(line) for line in part.split("```")[0].splitlines()] for part in parts]


@pytest.mark.parametrize(
    "kind",
    [
        "task",
        "task --from ion-heating",
        "evaluator",
        "evaluator --archetype",
        "mutator",
        "backend",
        "scorer",
    ],
)
def test_a_scaffold_works_by_its_own_readme(kind, cli, install, uv, run, tmp_path):
    package = tmp_path / cli.json("new", *kind.split(), NAME)["directory"]
    distribution = tomllib.loads((package / "pyproject.toml").read_text())["project"]["name"]
    programs = install(tmp_path / "env", ".[test]", cwd=package)

    _, *commands = blocks(package)[0]
    assert commands[-1] == ["pytest"]
    for program, *arguments in commands:
        run(programs / program, *arguments, cwd=package)

    def ours():
        listed = json.loads(run(programs / "qassay", "plugins", "--json").stdout)
        return [plugin for plugin in listed if plugin["distribution"] == distribution]

    assert NAME in {plugin["name"] for plugin in ours()}
    uv("pip", "uninstall", "--python", tmp_path / "env", distribution)
    assert ours() == []
    program, *arguments = commands[0]
    assert NAME in run(programs / program, *arguments, cwd=package, code=3).stderr


def test_a_qtype_gains_a_task_and_is_published_by_its_own_readme(install, run, tmp_path):
    programs = install(tmp_path / "author", "qassay", "pip")
    run(programs / "qassay", "new", "qtype", NAME, cwd=tmp_path)
    package = tmp_path / NAME
    for block in blocks(package):
        for program, *arguments in block:
            few = ["--instances", 2] if arguments[:1] == ["certify"] else []
            run(programs / program, *arguments, *few, cwd=package)

    (wheel,) = package.glob("dist/*.whl")
    assert f"pip install {wheel.name}" in (package / "README.md").read_text()
    qassay = install(tmp_path / "user", "qassay", wheel) / "qassay"
    trial = run(qassay, "run", f"{NAME}-detuning", "--seed", 1, "--json", cwd=tmp_path)
    assert json.loads(trial.stdout)["outcome"] == "pass"
