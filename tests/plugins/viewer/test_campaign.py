import csv
import io
import json
import shutil

import pytest

import qassay
from qassay_lab import read_plan, read_table, read_trials, review
from qassay_viewer._address import Address
from qassay_viewer._folder import Folder
from qassay_viewer._pages import content
from qassay_viewer._site import Site


def test_the_panels_agree_with_qassay_rank(viewer, races, quick_cli):
    page = viewer.page(races)
    rates = quick_cli.json("rank", races)["agents"]
    (bars,) = page.figures["Pass rate"]
    assert [(agent["name"], agent["value"]) for agent in rates] == [("careful", 1), ("hasty", 0)]
    assert bars["x"] == [100, 0]
    assert bars["error_x"]["array"][1] == pytest.approx(100 * rates[1]["high"])
    assert page.trace("Outcomes", "science")["x"] == [0, 100]
    ratings = quick_cli.json("rank", races, "--scorer", "bradley_terry")["agents"]
    assert ratings[0]["name"] == "hasty"
    assert page.trace("Races", "all races")["x"] == pytest.approx([a["value"] for a in ratings])
    assert "2 of 2" in page.text
    assert "ran with no sandbox" in page.text


def test_cost_includes_quarantined_trials_and_the_rate_does_not(viewer, project):
    first = next(project.glob("campaign/trials/careful/*/*/1/*"))
    review(first, "infrastructure", why="An outage.", source="a reader")
    careful, hasty = viewer.page(project / "campaign", "cost").tables["agents"]
    assert (careful["spent"], careful["passes"], careful["per pass"]) == (4, 1, 4)
    assert (hasty["spent"], hasty["per pass"]) == (1, None)
    assert "3 of 4" in viewer.page(project / "campaign").text


def test_the_csv_ranks_as_the_folder_does_despite_copies_and_spares(viewer, races, tmp_path):
    first = next(races.glob("trials/hasty/*/coin-bias/1/*"))
    shutil.copytree(first, races / "trials/zz-copy")
    spare = shutil.copytree(first, first.with_name(first.name + "-spare")) / "verdict.json"
    spare.write_text(json.dumps(json.loads(spare.read_text()) | {"evidence_head": "another"}))
    (tmp_path / "trials.csv").write_text(viewer.page(races, "csv").html, newline="")

    def facts(results):
        return [(r.agent, r.task, r.outcome, r.metric, r.direction, r.instance) for r in results]

    counted = [trial.result for trial in read_trials(races) if trial.counts]
    assert len(counted) == 8
    assert facts(read_table(tmp_path / "trials.csv")) == facts(counted)


@pytest.mark.parametrize("name", ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", " =1+1", "\r=1"])
def test_a_formula_stays_text_in_the_csv(viewer, project, name):
    file = project / "passed/verdict.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"agent": name}))
    rows = csv.DictReader(io.StringIO(viewer.page(project, "csv").html, newline=""))
    assert [row["agent"] for row in rows] == ["hasty", f"'{name}"]


def test_damaged_and_unfinished_trials_spoil_no_other(viewer, project):
    one, other = sorted(project.glob("campaign/trials/hasty/*/*/*/*/verdict.json"))
    one.write_text("[")
    other.unlink()
    (project / "campaign/campaign.json").write_text("")
    page = viewer.page(project / "campaign", "trials")
    outcomes = [row["outcome"] for row in page.tables["trials"]]
    assert outcomes == ["pass", "pass", "damaged", "unfinished"]
    assert "verdict.json is damaged" in page.text
    assert "campaign.json is damaged" in page.text
    assert viewer.page(project / "campaign").figures["Pass rate"][0]["x"] == [100]


def test_a_plan_is_read_without_its_tasks_being_installed(project):
    file = project / "campaign/campaign.json"
    file.write_text(file.read_text().replace("coin-bias", "not-here"))
    plan = read_plan(project / "campaign")
    assert (plan.agents, plan.tasks, plan.trials) == (("careful", "hasty"), ("not-here",), 4)


def test_a_campaign_opens_without_its_scorers(races, parsed, monkeypatch):
    def absent(kind, name, **_):
        raise qassay.MissingError(f"No scorer named '{name}' is installed.")

    monkeypatch.setattr(qassay, "load", absent)
    page = parsed(content(Site(Folder(races), live=True), Address()))
    assert "No scorer named 'pass_rate'" in page.text
    assert "No scorer named 'bradley_terry'" in page.text
    assert list(page.figures) == ["Outcomes"]
