import inspect
import os
import shlex
import textwrap

import pytest
from toy_harness_model import KEY, HarnessModel

import qassay
from qassay_kit_sandbox import isolation
from qassay_lab import run_trial


@pytest.fixture
def use_level(monkeypatch):
    def use(name):
        monkeypatch.setenv("QASSAY_ISOLATION", name)
        try:
            isolation()
        except qassay.MissingError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(error.cause)

    return use


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with HarnessModel() as server:
        yield server


@pytest.fixture
def trial(tmp_path):
    """Runs the agent `command`, and gives its verdict and transcript."""

    def run(command, *, task="coin-bias", terms=None, **options):
        verdict = run_trial(
            task,
            agent="command",
            agent_options={"command": command, **options},
            seed=1,
            out=tmp_path / "trials",
            **terms or {},
        )
        return verdict, (verdict.directory / "transcript.txt").read_text()

    return run


@pytest.fixture(scope="session")
def as_command():
    def command(function, *arguments):
        source = textwrap.dedent(inspect.getsource(function))
        return shlex.join(["python", "-c", f"{source}\n{function.__name__}(*{arguments!r})"])

    return command


@pytest.fixture(scope="session")
def stored():
    """All that a trial left on disk."""
    return lambda folder: b"".join(f.read_bytes() for f in folder.rglob("*") if f.is_file())
