"""Trials of the agent against a scripted model on loopback."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest
from toy_models import KEY, ModelServer, Say, use_only_made_up_keys

from qassay_lab import run_trial


@pytest.fixture
def server(monkeypatch):
    use_only_made_up_keys(monkeypatch)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer() as models:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", models.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{models.url}/v1")
        yield models


@pytest.fixture
def trial(server, tmp_path):
    """A script may be a generator, which yields what to say and is sent the last turn's text."""

    def run(script, task="coin-bias", options=None, **terms):
        server.script = following(script) if inspect.isgenerator(script) else script
        terms |= {"agent": "llm", "agent_options": options, "seed": 1, "out": tmp_path}
        # Off the main thread, as in a campaign's worker.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(run_trial, task, **terms).result()

    return run


def following(generator):
    def script(asked):
        begun = inspect.getgeneratorstate(generator) != inspect.GEN_CREATED
        try:
            return generator.send(asked.text if begun else None)
        except StopIteration:
            return Say("Done.")

    return script


@pytest.fixture
def python():
    """The turn in which a model has a function run by the Python tool."""

    def call(function, *arguments):
        code = f"{inspect.getsource(function)}\n{function.__name__}(*{arguments!r})"
        return Say(calls=(("python", {"code": code}),))

    return call
