"""A real cluster on loopback: a scheduler, and two worker processes with no nanny."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

import qassay
from qassay_discovery import RunFolder
from qassay_lab import grade, read_trials

DASK = str(Path(sys.executable).with_name("dask"))


class Cluster:
    def __init__(self, folder, worker_prefix):
        self.file = str(folder / "scheduler.json")
        common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self.file]
        common += ["--dashboard-address", "127.0.0.1:0"]
        worker = [*worker_prefix, DASK, "worker", "--no-nanny", "--nthreads", "1", *common]
        commands = [[DASK, "scheduler", "--port", "0", *common], worker, worker]
        self.processes = [subprocess.Popen(c, stderr=subprocess.DEVNULL) for c in commands]
        self.flags = "--executor", "dask", "--executor-option", f"scheduler_file={self.file}"

    def run_and_kill_a_busy_worker(self, cli, arguments, is_midway):
        with Client(scheduler_file=self.file, set_as_default=False) as client:
            client.wait_for_workers(2)
            process = cli.start(*arguments, *self.flags)
            while not (is_midway() and all(client.processing().values())):
                assert process.poll() is None, process.communicate()
                time.sleep(0.01)
            self.processes[1].kill()
            errors = process.communicate()[1]
            assert process.returncode == 0, errors
            assert len(client.nthreads()) == 1


@pytest.fixture
def start_cluster(tmp_path):
    clusters = []

    def start(*worker_prefix):
        clusters.append(Cluster(tmp_path, worker_prefix))
        return clusters[-1]

    yield start
    for process in (process for cluster in clusters for process in cluster.processes):
        process.kill()
        process.wait()


def results(folder):
    verdicts = [trial.verdict for trial in read_trials(folder)]
    return [(v.agent, v.repeat, v.instance, v.outcome, v.checks, v.metrics) for v in verdicts]


CAMPAIGN = {
    "agents": {"a": {"kind": "tosser", "wait_s": 0.3}, "b": {"kind": "tosser", "shots": 900}},
    "tasks": ["coin-bias"],
    "repeats": 6,
    "seed": 5,
}


@pytest.mark.tools
@pytest.mark.parametrize("shared", [True, False])
def test_a_campaign_that_loses_a_worker_ends_as_it_does_locally(cli, start_cluster, shared):
    far = cli.folder / "far"
    far.mkdir()
    hidden = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", str(far)]
    cluster = start_cluster(*([] if shared else hidden))
    (cli.folder / "c.yaml").write_text(qassay.to_yaml(CAMPAIGN))
    cli("bench", "c.yaml", "--out", "near")
    cluster.run_and_kill_a_busy_worker(
        cli, ["bench", "c.yaml", "--out", far], lambda: len(read_trials(far)) >= 3
    )
    assert results(far) == results(cli.folder / "near")
    assert len(results(far)) == 12
    for trial in read_trials(far):
        assert grade(trial.verdict.directory).outcome == trial.outcome
        assert (trial.verdict.directory / "work/seen.json").exists()


def history(folder):
    (run,) = folder.iterdir()
    return [
        (c.id, c.program, c.evaluation and (c.evaluation.fitness, c.evaluation.objectives))
        for c in RunFolder(run).candidates()
    ]


@pytest.mark.tools
def test_a_search_that_loses_a_worker_ends_as_it_does_locally(cli, start_cluster):
    cluster = start_cluster()
    search = ["discover", "w-state", "--seed", 4, "--set", "mutator.llm_share=0"]
    search += ["--set", "budget.max_evaluations=60"]
    cli(*search, "--out", "near")
    far = cli.folder / "far"
    cluster.run_and_kill_a_busy_worker(
        cli, [*search, "--out", far], lambda: any(far.rglob("c-0012*"))
    )
    assert history(far) == history(cli.folder / "near")


def test_with_no_address_a_cluster_is_started_here(cli):
    (result,) = cli.json("certify", "coin-change", "--instances", 1, "--executor", "dask")
    assert result["certified"]


def test_a_scheduler_that_is_not_there_is_reported(cli):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"address=tcp://127.0.0.1:{ours.getsockname()[1]}"
        flags = ["--executor", "dask", "--executor-option", address]
        done = cli("certify", "coin-change", *flags, "--executor-option", "timeout_s=0.5", code=3)
    assert "No Dask scheduler answers" in done.stderr
