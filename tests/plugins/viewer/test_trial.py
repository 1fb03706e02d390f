import json

import numpy as np
import pytest

from qassay import Record
from qassay_lab import TrialFolder, open_trial, review
from qassay_viewer._lab.records import plots_of

TABS = ("", "jobs", "task", "notebook", "transcript", "hidden")


def everything(viewer, folder):
    pages = [viewer.page(folder, tab) for tab in TABS] + [viewer.page(folder, "job", "job-0001")]
    assert not any("This page cannot be shown" in page.text for page in pages)
    return "".join(page.html for page in pages)


def test_a_failed_trial_opens_with_the_check_that_failed_and_its_job(viewer, project):
    html = viewer.page(project / "failed").html
    why = html[html.index('id="why"') : html.index("Checks")]
    assert "its physics failed a check" in why
    assert "record:</b> saw" in why


def test_a_trial_with_no_answer_opens_with_the_agents_last_output(viewer, project):
    with open_trial("coin-bias", out=project) as trial:
        (trial.folder / "transcript.txt").write_text("Thinking.\n" * 999 + "KeyError: 'heads'\n")
    text = viewer.page(trial.folder).text
    assert text.index("No answer arrived") < text.index("KeyError: 'heads'") < text.index("Checks")


def test_the_timeline_gives_the_share_of_the_budget_after_each_job(viewer, project):
    page = viewer.page(project / "failed", "jobs")
    assert page.trace("Budget spent", "shots")["y"] == [0, 4, 4.01]
    assert page.trace("Budget spent", "failed job")["x"] == [2]
    assert [row["status"] for row in page.tables["jobs"]] == ["done", "failed"]


def test_hidden_values_appear_only_after_grading_and_the_secret_never(viewer, project):
    with open_trial("coin-bias", out=project) as trial:
        trial.lab.call("run_toss", {"shots": 10, "mishap": "crash"})  # its error quotes the bias
        trial.lab.evidence()
        bias = f"{trial.instance.device.bias:.12f}"[:8]
        running = everything(viewer, trial.folder)
    assert "still running" in running
    assert bias not in running
    graded = everything(viewer, trial.folder)
    assert bias in graded
    assert json.loads((trial.folder / "instance.json").read_text())["secret"] not in graded
    (trial.folder / "verdict.json").unlink()
    assert bias not in everything(viewer, trial.folder)


def test_a_review_stands_beside_the_verdict(viewer, project):
    review(
        project / "failed", "infrastructure", why="The table was tilted.", source="a second reader"
    )
    text = viewer.page(project / "failed").text
    assert "The table was tilted." in text
    assert "As graded: The answer was admissible" in text


@pytest.mark.parametrize(
    ("file", "damage", "said"),
    [
        ("evidence.jsonl", lambda data: data[:-40], "is cut off or unreadable"),
        ("evidence.jsonl", lambda data: data.replace(b"4000", b"4001"), "entry 2 was altered"),
        ("evidence.jsonl", lambda data: data.partition(b"\n")[0], "shortened or rewritten"),
        ("evidence.jsonl", lambda data: b"", "shortened or rewritten"),
        ("verdict.json", lambda data: data[:99], "verdict.json is damaged"),
        ("instance.json", lambda data: data.replace(b"30", b"31"), "is not the instance"),
    ],
    ids=["cut", "altered", "shortened", "emptied", "verdict", "instance"],
)
def test_a_damaged_trial_says_what_is_wrong_on_every_tab(viewer, project, file, damage, said):
    path = project / "failed" / file
    path.write_bytes(damage(path.read_bytes()))
    for tab in TABS:
        text = viewer.page(project / "failed", tab).text
        assert "coin-bias" in text
        assert said in text


def test_an_altered_record_is_not_plotted(viewer, project):
    assert viewer.page(project / "failed", "job", "job-0001").figures
    (file,) = project.glob("failed/records/*.npz")
    np.savez(file, heads=np.ones(4000, bool), clock_s=0.0)
    page = viewer.page(project / "failed", "job", "job-0001")
    assert not page.figures
    assert "missing or altered" in page.text


def test_a_long_transcript_keeps_both_ends(project):
    (project / "failed/transcript.txt").write_text("start" + "." * 1000 + "end")
    text = TrialFolder(project / "failed").transcript(100)
    assert text.startswith("start")
    assert text.endswith("end")
    assert "908 bytes" in text


def plots(**arrays):
    record = Record(
        {name: array for name, (array, _) in arrays.items()},
        {name: tuple(axes.split()) for name, (_, axes) in arrays.items()},
    )
    return {figure["title"]: figure["plot"]["data"] for figure in plots_of(record)}


def test_shots_are_averaged_wherever_their_axis_stands():
    values = np.array([[1.0, 10], [3, 10], [5, 10]])
    for array, axes in ((values, "shot delay"), (values.T, "delay shot")):
        (curve,) = plots(volts=(array, axes))["volts, over 3 shots"]
        assert curve["y"] == [3, 10]
        assert curve["error_y"]["array"] == pytest.approx([2 / np.sqrt(3), 0], abs=1e-3)


def test_a_few_levels_each_get_their_share():
    levels = np.array([[0, 0, 1, 2], [2, 2, 2, 2]], np.uint8)
    traces = plots(level=(levels, "point shot"))["level, over 4 shots"]
    assert {t["name"]: t["y"] for t in traces} == {"0": [0.5, 0], "1": [0.25, 0], "2": [0.25, 1]}


def test_packed_bits_are_unpacked():
    bits = np.random.default_rng(0).random((1000, 16)) < np.linspace(0, 1, 16)
    packed = np.packbits(bits, axis=1, bitorder="little")
    (curve,) = plots(detectors=(packed, "shot byte"))["detectors, over 1,000 shots"]
    assert curve["y"] == pytest.approx(bits.mean(axis=0))


def test_millions_of_shots_give_a_small_page_that_keeps_each_i_with_its_q():
    i = np.random.default_rng(0).random((2000, 1000))
    drawn = plots(i=(i, "point shot"), q=(i.copy(), "point shot"))
    assert len(json.dumps(drawn)) < 100_000
    counts = np.array(drawn["i and q, shot by shot"][0]["z"], dtype=float)
    assert np.nansum(counts) == np.trace(counts)


def test_any_shape_and_dtype_gets_a_plot_of_strict_json():
    rng = np.random.default_rng(0)
    for _ in range(150):
        shape = rng.choice([1, 2, 7, 130], rng.integers(1, 4))
        axes = rng.choice(["shot", "point", "qubit", "byte"], len(shape), replace=False)
        scale, dtype = (
            rng.choice([0, 1, 100]),
            rng.choice(["?", "u1", "i1", "i8", "f2", "f4", "f8"]),
        )
        array = (scale * rng.random(shape)).astype(dtype)
        drawn = plots(signal=(array, " ".join(axes)))
        assert drawn
        json.dumps(drawn, allow_nan=False)
