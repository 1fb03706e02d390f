"""The installed program. One vendor stands for all, since each start imports an SDK afresh."""

import signal
import time

import pytest
from loopback_service import Fault

import qassay


@pytest.fixture
def vendor():
    return "ionq"


@pytest.fixture
def command(vendor, service):
    return ["run", "bell-basic", "--backend", f"{vendor}:{service.device}", "--out", "trials"]


def test_a_kill_between_sending_and_logging_costs_no_second_job(cli, service, command):
    def kill_at_the_second_of_three_circuits(_job):
        if len(service.jobs) == 2:
            process.kill()

    service.on_accept = kill_at_the_second_of_three_circuits
    with cli.start(*command, "--live") as process:
        output = "".join(process.communicate())
    assert (process.returncode, len(service.jobs)) == (-signal.SIGKILL, 2)
    (folder,) = (cli.folder / "trials").iterdir()
    assert service.jobs[0].id not in (folder / "evidence.jsonl").read_text()

    resumed = cli(*command, "--live", "--resume", folder)
    assert "pass" in resumed.stdout.lower()
    assert service.count("send") == 3
    assert all(job.id in (folder / "evidence.jsonl").read_text() for job in service.jobs)
    assert service.credential not in output + resumed.stdout + resumed.stderr


def test_no_opt_in_exits_with_2_and_a_bad_credential_with_3(cli, service, command):
    assert "--live" in cli(*command, code=2).stderr
    assert service.requests == []
    refused = cli(*command, "--live", code=3, **service.environment("wrong-key-0451"))
    assert "IONQ_API_KEY" in refused.stderr
    assert "wrong-key-0451" not in refused.stdout + refused.stderr
    assert len(service.requests) == 1
    assert not (cli.folder / "trials").exists()


def test_a_live_campaign_needs_the_opt_in_and_a_kill_costs_no_second_job(cli, service, vendor):
    keys = {"agents": ["reference"], "tasks": "bell-basic", "repeats": 1}
    keys["backend"] = f"{vendor}:{service.device}"
    (cli.folder / "study.yaml").write_text(qassay.to_yaml(keys))
    assert "Add --live" in cli("bench", "study.yaml", code=2).stderr
    assert service.requests == []

    service.holding = True
    with cli.start("bench", "study.yaml", "--live") as process:
        while len(service.jobs) < 3:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "resumes the campaign" in process.communicate()[1]
    service.holding = False
    (agent,) = cli.json("bench", "study.yaml", "--live")["agents"]
    assert (agent["pass"], agent["not_counted"], service.count("send")) == (1, 0, 3)


def test_ctrl_c_is_heeded_while_the_vendor_is_down(cli, service, command):
    service.faults["send"] = [Fault(503)] * 1000
    with cli.start(*command, "--live", "--backend-option", "patience_s=1e6") as process:
        while not service.count("send"):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.communicate()[1]
    assert (process.returncode, service.jobs) == (130, [])
