import contextlib
import json
import os
import shutil
import signal
import time
from collections import Counter

import attrs
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qassay
from qassay_lab import TrialFolder, bench, grade, read_trials
from qassay_lab._campaign.config import Campaign

pytestmark = pytest.mark.usefixtures("warm_workers")


@pytest.fixture
def campaign(cli):
    def write(**keys):
        keys = {"agents": {"a": {"kind": "tosser"}}, "tasks": ["coin-bias"], "repeats": 2} | keys
        (cli.folder / "study.campaign.yaml").write_text(qassay.to_yaml(keys))
        return "study.campaign.yaml"

    return write


def trials_of(cli):
    return read_trials(cli.folder / "campaigns" / "study")


def instances(cli, agent, task="coin-bias"):
    verdicts = [trial.verdict for trial in trials_of(cli) if trial.counts]
    return [v.instance for v in verdicts if (v.agent, v.task) == (agent, task)]


def test_an_agent_added_later_meets_the_same_instances_and_nothing_is_run_twice(
    quick_cli, campaign
):
    assert quick_cli.json("bench", campaign())["ran"] == 2
    agents = {"a": {"kind": "tosser"}, "b": {"kind": "tosser", "shots": 1}}
    assert quick_cli.json("bench", campaign(agents=agents, repeats=3))["ran"] == 4
    assert quick_cli.json("bench", "campaigns/study")["ran"] == 0
    assert instances(quick_cli, "a") == instances(quick_cli, "b")
    assert len(set(instances(quick_cli, "a"))) == 3
    assert all(grade(t.verdict.directory).outcome == t.outcome for t in trials_of(quick_cli))

    ranking = quick_cli.json("rank", "campaigns/study")
    assert [(agent["name"], agent["value"]) for agent in ranking["agents"]] == [("a", 1), ("b", 0)]
    assert "Trials that ran with no sandbox: a 3, b 3." in ranking["notes"]

    agents["a"]["shots"] = 5
    refusal = quick_cli("bench", campaign(agents=agents), code=2).stderr
    assert "agents.a.shots has changed from null to 5" in refusal
    assert "new name" in refusal


def test_a_race_is_run_on_one_instance_and_rated(quick_cli, campaign):
    quick_cli("bench", campaign(agents=["reference", "naive"], tasks="coin-cha*"))
    assert len({trial.verdict.instance for trial in trials_of(quick_cli)}) == 1
    best, worst = quick_cli.json("rank", "campaigns/study", "--scorer", "bradley_terry")["agents"]
    assert (best["name"], best["comparisons"]) == ("reference", 4)
    assert best["value"] + worst["value"] == pytest.approx(2000)


def test_conditions_change_what_the_agent_is_given_and_not_the_instance(quick_cli, campaign):
    hard = {"budget_scale": 0.5, "notebook": False, "instructions": "Be brief."}
    quick_cli("bench", campaign(repeats=1, conditions={"standard": None, "hard": hard}))
    by_name = {trial.contestant: trial.verdict for trial in trials_of(quick_cli)}
    plain, varied = (
        json.loads((by_name[name].directory / "work/seen.json").read_text())
        for name in ("a", "a@hard")
    )
    assert (plain["budget"], len(plain["notebook"])) == ({"jobs": 50, "shots": 100_000}, 1)
    assert (varied["budget"], varied["notebook"]) == ({"jobs": 25, "shots": 50_000}, [])
    assert varied["text"].startswith(plain["text"].rstrip())
    assert "Be brief." in varied["text"]
    assert by_name["a"].metrics == by_name["a@hard"].metrics
    assert by_name["a"].instance == by_name["a@hard"].instance


def test_a_campaign_killed_again_and_again_loses_and_repeats_no_trial(cli, campaign):
    file = campaign(agents={"a": {"kind": "tosser", "wait_s": 0.2}}, repeats=14, seed=3)
    heads = set()
    for more_than in (1, 6):
        process = cli.start("bench", file)
        while len(trials_of(cli)) <= more_than:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
        process.communicate()
        heads |= {trial.verdict.evidence_head for trial in trials_of(cli)}
    # As if the kill had come between the closing of a trial's log and its verdict.
    (trials_of(cli)[0].verdict.directory / "verdict.json").unlink()

    assert cli.json("bench", file)["finished"] == 14
    trials = trials_of(cli)
    assert Counter(trial.verdict.repeat for trial in trials) == Counter(range(1, 15))
    assert heads <= {trial.verdict.evidence_head for trial in trials}


def test_ctrl_c_stops_at_once_and_a_second_writer_is_refused(cli, campaign):
    file = campaign(agents={"a": {"kind": "tosser", "wait_s": 600}})
    process = cli.start("bench", file)
    while not list(cli.folder.rglob("seen.json")):
        assert process.poll() is None
        time.sleep(0.05)
    assert "Another qassay process" in cli("bench", file, code=2).stderr
    os.killpg(process.pid, signal.SIGINT)
    assert "resumes the campaign" in process.communicate()[1]
    assert process.returncode == 130


def test_the_dollar_cap_is_never_passed_and_raising_it_goes_on(quick_cli, campaign):
    file = campaign(agents={"a": {"kind": "tosser", "dollars": 1}}, repeats=6, max_dollars=4.5)
    result = quick_cli.json("bench", file, code=1)
    assert (result["finished"], result["dollars"]) == (4, 4)
    assert "max_dollars" in result["stopped"][0]
    assert quick_cli.json("bench", file, "--set", "max_dollars=10")["dollars"] == 6


def test_an_outage_counts_against_nobody_and_is_not_retried_for_ever(quick_cli, campaign):
    outage = quick_cli.folder / "outage"
    outage.touch()
    agents = {"a": {"kind": "tosser", "outage_file": str(outage)}}
    result = quick_cli.json("bench", campaign(agents=agents, repeats=100, workers=1), code=1)
    assert (result["finished"], result["ran"]) == (0, 6)
    assert "overloaded" in result["stopped"][0]
    outage.unlink()
    quick_cli("bench", campaign(agents=agents))
    (agent,) = quick_cli.json("rank", "campaigns/study")["agents"]
    assert (agent["passed"], agent["trials"]) == (2, 2)


def test_a_review_is_kept_beside_the_verdict_and_a_quarantined_trial_is_replaced(
    quick_cli, campaign
):
    quick_cli("bench", campaign())
    first, second = (trial.verdict.directory for trial in trials_of(quick_cli))
    verdict = (first / "verdict.json").read_bytes()
    quick_cli(
        "review", first, "--outcome", "science", "--why", "It guessed.", "--source", "a reader"
    )
    assert "holds 2 trials" in quick_cli("review", ".", "--outcome=pass", "--why=x", code=2).stderr
    quick_cli("review", second.parent, "--outcome", "quarantine", "--why", "The disk was full.")
    assert (first / "verdict.json").read_bytes() == verdict
    review = trials_of(quick_cli)[0].reviews[0]
    assert (review.outcome, review.why, review.source) == ("science", "It guessed.", "a reader")
    assert quick_cli.json("bench", campaign())["ran"] == 1

    # With the quarantine lifted, the place still holds one trial that counts.
    quick_cli("review", second, "--outcome", "pass", "--why", "It was not.")
    (agent,) = quick_cli.json("rank", "campaigns/study")["agents"]
    assert (agent["passed"], agent["trials"]) == (1, 2)


def test_the_death_of_one_worker_costs_no_other_its_trial(cli, campaign):
    file = campaign(agents={"a": {"kind": "tosser", "wait_s": 4}}, repeats=3, workers=3)
    process = cli.start("bench", file)
    while len(list(cli.folder.rglob("seen.json"))) < 3:
        time.sleep(0.02)
    children = psutil.Process(process.pid).children()
    [child for child in children if "spawn_main" in " ".join(child.cmdline())][-1].kill()
    assert process.communicate()[1].count("infrastructure") <= 1
    assert (process.returncode, len(trials_of(cli))) == (0, 3)


def test_an_edited_agent_or_another_secret_is_refused(cli, campaign):
    script = cli.folder / "agent.py"
    script.write_text("import nothing_of_the_kind")
    file = campaign(agents={"command": {"command": "python agent.py", "copy": ["agent.py"]}})
    assert "No module named" in cli("bench", file, "--set", "repeats=1").stderr
    script.write_text("")
    assert "the files of the agent command" in cli("bench", file, code=2).stderr

    secret = cli.folder / "campaigns/study/secret.json"
    secret.write_text(json.dumps(json.loads(secret.read_text()) | {"secret": "0" * 32}))
    assert "the secret in secret.json" in cli("bench", campaign(), code=2).stderr


def test_a_trial_counts_once_whatever_is_copied_or_written_by_its_agent(quick_cli, campaign):
    quick_cli("bench", campaign(repeats=1))
    (trial,) = trials_of(quick_cli)
    for name in ("verdict.json", "evidence.jsonl"):
        folder = trial.verdict.directory
        (folder / "work" / name).write_bytes((folder / name).read_bytes())
    assert len(trials_of(quick_cli)) == 1
    shutil.copytree(quick_cli.folder / "campaigns", quick_cli.folder / "backup")
    assert [trial.counts for trial in read_trials(quick_cli.folder)] == [True, False]


@pytest.mark.parametrize(
    ("keys", "code", "message"),
    [
        ({"repeat": 2}, 2, "Did you mean repeats?"),
        ({"agents": {"../a": None}}, 2, "cannot name a folder"),
        ({"agents": {"a": {"kind": "tosser", "shot": 1}}}, 2, "line 4: agents.a.shot: unknown key"),
        ({"agents": {"mine": {"command": "true"}}}, 2, "agents.mine: needs a `kind`"),
        ({"agents": ["referense"]}, 3, "Did you mean reference?"),
        ({"tasks": ["coin-bais"]}, 3, "Did you mean coin-bias"),
        ({"conditions": {"free": {"budget_scale": 0}}}, 2, "budget_scale: 0.0 is out of range"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_made(quick_cli, campaign, keys, code, message):
    assert message in quick_cli("bench", campaign(**keys), code=code).stderr
    assert not (quick_cli.folder / "campaigns").exists()


def test_a_new_campaign_runs_as_it_is_written_even_with_a_bom_and_crlf(quick_cli):
    file = quick_cli.folder / quick_cli.json("new", "campaign", "first")["file"]
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    result = quick_cli.json("bench", file, "--set", "repeats=1", "--set", "tasks=t1-basic")
    assert {a["name"]: a["pass"] for a in result["agents"]} == {"naive": 0, "reference": 1}
    assert "would be overwritten" in quick_cli("new", "campaign", "first", code=2).stderr


def test_an_agent_that_may_read_the_project_cannot_read_the_campaigns_secret(cli, campaign):
    (cli.folder / "notes.txt").write_text("public words")
    secret = cli.folder / "campaigns/study/secret.json"
    snoop = {"command": f"cat {cli.folder}/notes.txt {secret}", "read": [str(cli.folder)]}
    cli("bench", campaign(agents={"command": snoop}, repeats=1))
    (trial,) = trials_of(cli)
    transcript = (trial.verdict.directory / "transcript.txt").read_text()
    assert "public words" in transcript
    assert json.loads(secret.read_text())["secret"] not in transcript


def test_paths_start_from_the_file_wherever_the_campaign_is_run_or_moved(quick_cli):
    project = quick_cli.folder / "project"
    (project / "mine/parts").mkdir(parents=True)
    (project / "mine/parts/words").write_text("found")
    (project / "mine/.env").write_text("a key")
    agent = {"command": "cat mine/parts/words mine/.env", "copy": ["mine"]}
    keys = {"agents": {"command": agent}, "tasks": "coin-bias", "repeats": 1}
    (project / "study.yaml").write_text(qassay.to_yaml(keys))
    quick_cli("bench", "project/study.yaml")
    moved = project.rename(quick_cli.folder / "moved")
    assert quick_cli.json("bench", "moved/campaigns/study", "--set", "repeats=2")["ran"] == 1
    printed = [file.read_text() for file in moved.rglob("transcript.txt")]
    assert [text.startswith("found") and "a key" not in text for text in printed] == [True, True]


def test_an_agent_edited_during_a_run_stops_it_and_running_trials_finish(quick_cli, campaign):
    script = quick_cli.folder / "agent.py"
    script.write_text("")

    class Editor:
        @qassay.hookimpl
        def qassay_event(self, event):
            script.write_text("print('edited')")

    agents = {"a": {"kind": "tosser", "wait_s": 1}}
    agents["command"] = {"command": "python agent.py", "copy": ["agent.py"]}
    with pytest.raises(qassay.InputError, match="not those with which this run began"):
        bench(quick_cli.folder / campaign(agents=agents), observers=[Editor()])
    assert [(trial.contestant, trial.outcome) for trial in trials_of(quick_cli)] == [("a", "pass")]


def test_a_live_trial_is_not_retried_and_later_goes_on_with_its_jobs(quick_cli, campaign):
    provider = quick_cli.folder / "provider"
    provider.mkdir()
    (provider / "fail-check").touch()
    live = {"backend": "queue:provider", "backend_options": {"max_shots": 140_000}}
    file = campaign(agents=["reference"], tasks="coin-live-bet", repeats=1, **live)
    result = quick_cli.json("bench", file, "--live", code=1)
    assert (result["ran"], result["finished"]) == (1, 0)
    sent = {job: job.read_text() for job in provider.glob("*.job-*")}
    (provider / "fail-check").unlink()
    assert quick_cli.json("bench", file, "--live")["finished"] == 1
    (trial,) = trials_of(quick_cli)
    assert (trial.verdict.live, trial.verdict.repeat) == (True, 1)
    assert TrialFolder(trial.verdict.directory).history().backend_options == {"max_shots": 140_000}
    assert {job: job.read_text() for job in provider.glob("*.job-*")} == sent != {}


WORDS = st.sampled_from(["reference", "kind", "KIND", "coin-*", "all", "[", "..", "notebook", ""])
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
KEYS = st.sampled_from([field.name for field in attrs.fields(Campaign)])


@settings(max_examples=150)
@given(keys=st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_campaign_gives_places_within_its_folder_or_a_reason(keys, tmp_path):
    with contextlib.suppress(qassay.InputError, qassay.MissingError):
        parsed = qassay.parse(Campaign, {"agents": ["reference"], "tasks": "coin-bias"} | keys)
        for slot in parsed.slots():
            assert len(slot.folder(tmp_path).resolve().relative_to(tmp_path).parts) == 5
            assert parsed.agent(slot.agent)[0]
