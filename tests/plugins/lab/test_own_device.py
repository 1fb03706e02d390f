"""A device from the user's own file, with no task or on a live backend."""

import json
import signal

import pytest

from qassay import InputError
from qassay_lab import Refused, grade, open_device, open_trial, read_trials
from qassay_lab_client import connect

NOTEBOOK = "notebook:\n- {text: Looks bent, values: {bias: 0.8}}\n"


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "coin.yaml"
    file.write_text("bias: 0.9\n" + NOTEBOOK)
    return file


@pytest.mark.parametrize(
    "text",
    [
        "bias: 0.9\n" + NOTEBOOK,
        "\ufeff# my coin\r\n\r\nBias: 9e-1\r\n" + NOTEBOOK.title().replace("\n", "\r\n"),
        json.dumps({"bias": 0.9, "notebook": [{"text": "Looks bent"}]}),
    ],
)
def test_the_simulator_has_the_files_parameters(file, tmp_path, text):
    file.write_text(text, newline="")
    with open_device("coin", device=file, seed=1, out=tmp_path) as trial:
        job = trial.lab.call("run_toss", {"shots": 500_000})["job"]
        assert trial.lab.record(job)["heads"].mean() == pytest.approx(0.9, abs=0.002)
        assert trial.lab.call("get_lab_notebook")["entries"][0]["text"].lower() == "looks bent"
        with pytest.raises(Refused, match="no tool"):
            trial.lab.call("submit_final_answer", {})
    assert read_trials(tmp_path) == []
    with pytest.raises(InputError, match="no task"):
        grade(trial.folder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bias: 0.5\nbais: 1\n", "line 2.*bias"),
        ("bias: .nan\n", "line 1"),
        ("- 1\n", "must map"),
        ("", "is empty"),
        ("bias: 0.5\nnotebook:\n- values: {t1: .inf}\n", "line 3.*finite"),
        ("bias: 0.5\nnotebook:\n- {age_days: -1}\n", "line 3"),
    ],
)
def test_a_faulty_file_is_refused_by_line(file, text, cause):
    file.write_text(text)
    with pytest.raises(InputError, match=cause):
        open_device("coin", device=file)


def test_a_task_takes_a_device_file_only_when_live(file, tmp_path):
    with open_trial("coin-bias", device=file, backend="bench-top", out=tmp_path) as trial:
        assert trial.lab.call("get_lab_notebook")["entries"][0]["values"] == {"bias": 0.8}
    refusal = pytest.raises(InputError, match="serve --qtype coin")
    with refusal, open_trial("coin-bias", device=file, out=tmp_path):
        pass


def test_serve_gives_the_device_to_a_client_and_leaves_a_recording(cli, file):
    with cli.start("serve", "--qtype", "coin", "--device", file, "--http", "--json") as server:
        work = server.stderr.readline().removeprefix("Work folder: ").strip()
        while "Ctrl-C" not in server.stderr.readline():
            pass
        heads = connect(cli.folder / work).run("toss", shots=1000)["heads"]
        server.send_signal(signal.SIGINT)
        folder = cli.folder / json.loads(server.communicate()[0])["directory"]
    assert server.returncode == 0
    with open_device("coin", backend="replay", recording=folder, out=cli.folder) as again:
        job = again.lab.call("run_toss", {"shots": 1000})["job"]
        assert (again.lab.record(job)["heads"] == heads).all()
