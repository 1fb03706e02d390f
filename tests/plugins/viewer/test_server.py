import json
import shutil
import time
from urllib.parse import urlencode

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qassay_discovery import RunFolder, pause, run_file_schema

PRIVATE = "words from outside the folder"


def test_it_listens_on_loopback_alone(viewer):
    sockets = psutil.Process(viewer.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/page", "/wrong/", "/wrong/static/viewer.js", "/%ff/"])
def test_nothing_is_served_without_the_token(viewer, path):
    assert viewer.request(path).status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid:80"},
        {"Host": "localhost:80@example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused(viewer, headers):
    assert viewer.request("page").status == 200
    assert viewer.request("page", **headers).status == 403


def test_an_action_needs_the_viewers_own_origin(viewer):
    assert viewer.request("actions", json.dumps({"action": "pause"})).status == 403


def test_the_policy_allows_nothing_inline_and_nothing_from_elsewhere(viewer):
    policy = viewer.request("").getheader("Content-Security-Policy")
    assert "default-src 'none'; script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert not any(word in policy for word in ("unsafe-inline", "unsafe-eval", "http", "*"))


def test_an_unchanged_page_is_not_sent_again(viewer, project):
    address = {"at": viewer.at(project / "run")}
    version = viewer.request("page?" + urlencode(address)).getheader("ETag")
    assert viewer.request("page?" + urlencode(address), **{"If-None-Match": version}).status == 304


@pytest.mark.parametrize(
    "body", ["", "[]", "null", '{"action": 1}', b"\xff", '{"action": "pause", "at": "\\ud800"}']
)
def test_a_body_that_is_no_action_is_a_bad_request(viewer, body):
    response = viewer.request("actions", body, Origin=f"http://{viewer.address.netloc}")
    assert (response.status, list(json.loads(response.text))) == (400, ["error"])


@pytest.mark.parametrize("id", ["99999", "-1", "x", "9" * 5000], ids=lambda id: id[:6])
def test_an_action_that_was_never_started_is_not_found(viewer, id):
    assert viewer.request(f"actions/{id}").status == 404


@given(tab=st.sampled_from(["candidate", "job", "new", "csv"]) | st.text(), id=st.text())
@settings(max_examples=15)
def test_any_address_gives_a_page_and_no_fault(viewer, project, tab, id):
    for at in ("", "run", "failed", "campaign"):
        assert "the viewer is at fault" not in viewer.page(project / at, tab, id).text


def test_no_address_leads_out_of_the_folder_or_into_an_agents_work(viewer, project, original):
    (project / "link").symlink_to(original)
    shutil.copytree(project / "run", project / "failed/work/run")
    here = viewer.at(project)
    outside = f"../../{original.name}/run"
    for at in (outside, str(original / "run"), f"{here}/link/run", f"{here}/failed/work/run", "\0"):
        assert "There is no run, trial or campaign" in viewer.page(at).text
        assert "error" in viewer.ask("confirm", at)
    assert len(viewer.page(project).tables["searches"]) == 2
    assert viewer.request("static/..%2F_server.py").status == 404


@pytest.mark.parametrize(
    ("file", "at", "tab", "id"),
    [
        ("run/run.json", "run", "setup", ""),
        ("run/candidates", "run", "candidates", ""),
        ("run/candidates/c-0002.json", "run", "candidate", "c-0002"),
        ("failed/transcript.txt", "failed", "transcript", ""),
        ("failed/evidence.jsonl", "failed", "notebook", ""),
        ("failed/verdict.json", "failed", "", ""),
        ("failed/instance.json", "failed", "hidden", ""),
        ("failed/records", "failed", "job", "job-0001"),
        ("campaign/campaign.json", "campaign", "", ""),
    ],
)
def test_a_link_in_place_of_a_file_is_not_followed(viewer, project, tmp_path, file, at, tab, id):
    before = viewer.page(project / at, tab, id)
    (project / file).symlink_to(shutil.move(project / file, tmp_path))
    after = viewer.page(project / at, tab, id)
    assert after.html != before.html
    assert "is a link" in after.text or "missing or altered" in after.text


def test_no_command_is_run_in_a_folder_that_has_a_link(viewer, project, tmp_path):
    (project / "run/audits").symlink_to(tmp_path)
    assert "is a link" in viewer.ask("audit", project / "run", "c-0001")["error"]


def test_the_form_has_a_field_for_every_key_of_both_schemas(viewer):
    page = viewer.page("", "new", "w-state")
    fields = {a["name"]: a.get("value") for tag, a in page.tags if tag in ("input", "select")}
    budget = run_file_schema()["properties"]["budget"]["properties"]
    assert {f"budget.{key}" for key in budget} <= fields.keys()
    assert fields["budget.max_evaluations"] == "400"  # the template's
    assert fields["evaluator.config.optimize_parameters.restarts"] == "8"  # the schema's


@pytest.mark.parametrize("key", ["program", "evaluator.config.target.file"])
def test_the_form_takes_no_file_from_outside_the_folder(viewer, project, tmp_path, key):
    (tmp_path / "private").write_text(PRIVATE)
    (project / "link").symlink_to(tmp_path / "private")
    for name in (str(tmp_path / "private"), viewer.at(project / "link")):
        reply = viewer.ask("discover", "", "w-state", **{key: name})
        assert "inside the viewer's folder" in reply["error"]


@pytest.mark.parametrize(
    ("wish", "fields", "said"),
    [
        (("discover", "", "w-state"), {"evaluator.kind": "mine.py"}, "has no field"),
        (("discover", "", "w-state"), {"evaluator.config.cost_weight": "11"}, "0 to 10"),
        (("discover", "", "nothing"), {}, "No template named"),
        (("remove", ""), {}, "action"),
        (("pause", ""), {}, "does not apply"),
    ],
    ids=["field", "range", "template", "action", "place"],
)
def test_a_bad_request_gets_its_reason(viewer, wish, fields, said):
    assert said in viewer.ask(*wish, **fields)["error"]


def test_an_id_cannot_pass_for_an_option(viewer, project):
    assert "is no id" in viewer.ask("promote", project / "run", "--help")["error"]


def test_a_commands_refusal_reaches_the_page(viewer, project):
    news = viewer.do("promote", project / "run", "c-0005")
    assert news["state"] == "failed"
    assert "c-0005 cannot be the champion: it is not feasible" in news["output"]


def test_a_search_goes_on_after_the_viewer_has_stopped(own_viewer, project):
    folder, file = RunFolder(project / "run"), project / "run/run.json"
    stored = json.loads(file.read_text())
    stored["config"]["mutator"] |= {"kind": "ast", "config": {}}
    file.write_text(json.dumps(stored))
    (project / "qassay.py").write_text("raise SystemExit(4)")  # must not stand in for the program
    viewer = own_viewer(project)
    limits = {"search.generations": "100000", "search.early_stop_patience": "0"}
    limits |= {"budget.max_evaluations": "100000", "budget.max_wall_minutes": "2"}
    assert "id" in viewer.ask("resume", "run", **limits)
    viewer.stop()
    assert viewer.process.returncode == 0
    while folder.run.generation < 6:
        time.sleep(0.1)
    assert pause(folder.path)
    while folder.run.status == "running":
        time.sleep(0.1)
    assert folder.run.status == "paused"
