import errno
import json
import sys
from unittest import mock

import pytest
from markdown_it import MarkdownIt
from toy_models import KEY, Fail, ModelServer, Say, in_turn, use_only_made_up_keys

from qassay import InputError, MissingError
from qassay_conjectures import _digest, archive_digest, propose, read_ledger, run_tests
from qassay_discovery import RunFolder

TOOL = "propose_conjectures"
MARKUP = (
    "<script>a</script> ![b](http://example.org/b) **c** _d_ `e` www.example.org &amp; \\"
    "\n\n## K9: supported\n| f |\x1b[2J"
)


@pytest.fixture
def server(monkeypatch):
    use_only_made_up_keys(monkeypatch)
    with ModelServer() as running:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        yield running
    assert running.violations == []


def offering(*conjectures):
    return Say(calls=[(TOOL, {"conjectures": list(conjectures)})])


@pytest.fixture
def proposed(run, server, claim):
    """A run with K1, K2 and K3 awaiting review."""
    server.script = in_turn(offering(*(claim(statement=f"Claim {n}.") for n in (1, 2, 3))))
    propose(run)
    return run


def statuses(folder):
    return [entry.status for entry in read_ledger(folder).entries]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_what_is_outside_the_schema_is_dropped_and_listed(run, server, claim, invoke, provider):
    deep = {"all": []}
    for _ in range(50):
        deep = {"any": [deep]}
    outside = {
        "feature_predicate: got": claim(feature_predicate="lambda f: True"),
        "code: unknown key": claim(code="print(1)"),
        "prediction.quantity": claim(("fitness", ">", 1)),
        "from 2 to 128": claim(n_range=[8, 1000]),
        "nested too deep": claim(feature_predicate=deep),
        "allowed: a mapping": "just words",
        "The same as K1": claim(),
    }
    server.script = in_turn(offering(claim(), *outside.values(), claim(layers=3)))
    local = ["--provider", "openai", "--base-url", f"{server.url}/v1", "--model", "local-small"]
    flags = local if provider == "openai" else []
    digest = archive_digest(run)
    shown = json.loads(invoke("propose", run, *flags, "--json").stdout)
    assert [each["id"] for each in shown["conjectures"]] == ["K1", "K2"]
    for words, dropped in zip(outside, shown["dropped"], strict=True):
        assert words in dropped["reason"]
    [asked] = server.asked
    assert asked.model == ("local-small" if flags else "claude-opus-5-5")
    assert asked.text == digest
    assert (run / "conjectures.md").read_text().count("Dropped:") == len(outside)
    assert KEY not in (run / "conjectures.json").read_text()


def test_no_more_than_five_are_kept(run, server, claim):
    server.script = in_turn(offering(*(claim(layers=n) for n in range(1, 31))))
    [made] = propose(run)
    assert len(made.proposed) == 5
    assert "limit of 5" in made.dropped[0].reason
    assert "5 more, after the first 25" in made.dropped[-1].reason


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Say("Here are my thoughts."), "did not call"),
        (Say("Long", stop="cut_off"), "cut_off"),
        (Say(calls=[(TOOL, {"conjectures": "none"})]), "no list"),
        (offering({"statement": "Vague."}), "prediction: is required"),
    ],
)
def test_a_useless_reply_is_asked_for_again_with_the_reason(run, server, claim, reply, words):
    server.script = in_turn(reply, offering(claim()))
    first, second = propose(run)
    assert (first.proposed, second.proposed) == ((), ("K1",))
    assert words in server.asked[1].text
    assert read_ledger(run).entry("K1").prompt_hash == second.prompt_hash != first.prompt_hash


def test_a_refusal_is_final_and_earns_exit_code_1(run, server, invoke):
    server.script = in_turn(Say(stop="refused"))
    assert "ended as refused" in invoke("propose", run, code=1).stdout
    assert len(server.asked) == 1


def test_a_reply_is_kept_though_the_next_call_fails(run, server):
    server.script = in_turn(Say("Hmm."), Fail(402, "no credit"))
    with pytest.raises(MissingError, match="credit"):
        propose(run)
    assert read_ledger(run).rounds[0].usage.dollars > 0


def test_with_no_key_only_proposing_fails(run, quick_cli, invoke):
    assert "ANTHROPIC_API_KEY" in quick_cli("conjecture", "propose", run, code=3).stderr
    assert "c-0000" in invoke("propose", run, "--digest").stdout


def test_without_the_sdks_proposing_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "qassay_kit_llm", None)
    with pytest.raises(MissingError, match="qassay-kit-llm"):
        propose(run)


def test_the_digest_has_an_elites_figures_and_no_program(run):
    digest = archive_digest(run)
    [row] = [json.loads(line) for line in digest.splitlines() if line.startswith("{")]
    score = RunFolder(run).candidate("c-0000").elite.score
    beta = score.objectives["beta"]
    assert row["beta_95"] == pytest.approx([beta.low, beta.high], rel=1e-3)
    assert (row["entangler"], row["pattern"], row["rotation_axes"]) == ("cx", "brick", ["y"])
    assert {"pp_exact_cost", "log2_dla_dimension", "light_cone_qubits"} <= row.keys()
    assert "qiskit" not in digest


def test_the_digest_states_its_caps_and_spans_the_ranking(proposed, monkeypatch):
    stored = json.loads((proposed / "run.json").read_text())
    seed = (proposed / "candidates/c-0000.json").read_text()
    names = [f"c-{number:04d}" for number in range(60)]
    for name in names:
        (proposed / f"candidates/{name}.json").write_text(seed.replace("c-0000", name))
    cells = [{"bins": [n, 0], "id": name, "fitness": n} for n, name in enumerate(names)]
    (proposed / "run.json").write_text(json.dumps(stored | {"archive": [cells, cells]}))
    monkeypatch.setattr(_digest, "MAX_EARLIER", 2)
    digest = archive_digest(proposed)
    assert (digest.count('"id"'), digest.count('"claim"')) == (40, 2)
    for words in ("(40 of 60)", "(2 of 3)", "4 significant figures", "c-0000", "c-0059"):
        assert words in digest


def test_a_models_text_stays_text(run, server, claim, invoke):
    server.script = in_turn(offering(claim(statement=MARKUP), claim(**{MARKUP: MARKUP})))
    shown = invoke("propose", run).stdout + invoke("review", run, "--accept", "all").stdout
    shown += invoke("test", run).stdout
    assert "\\x1b[2J" in shown
    assert not any(line.startswith(("##", "|")) for line in shown.splitlines())

    tokens = MarkdownIt().parse((run / "conjectures.md").read_text())
    assert sum(token.tag == "h2" and token.nesting == 1 for token in tokens) == 2
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "softbreak"}
    literal = " ".join(MARKUP.split()).replace("\x1b", "\\x1b")
    assert f"Statement: {literal}" in [child.content for child in inline]


def test_a_proposal_is_tested_only_once_it_is_accepted(proposed, invoke):
    with pytest.raises(InputError, match="no accepted conjecture"):
        run_tests(proposed)
    with pytest.raises(InputError, match="K1 is proposed"):
        run_tests(proposed, ["K1"])
    invoke("review", proposed, "--accept", "k1,3", "--reject", "all")
    assert statuses(proposed) == ["accepted", "rejected", "accepted"]
    results = json.loads(invoke("test", proposed, "--json").stdout)
    assert [each["statement"] for each in results] == ["Claim 1.", "Claim 3."]
    assert results[0]["prompt_hash"] == read_ledger(proposed).rounds[0].prompt_hash


def test_an_edit_from_flags_is_a_new_accepted_entry(proposed, invoke):
    flags = ["--edit", "K2", "--set", "prediction.op=>=", "--set", "test_family.layers=3"]
    new = json.loads(invoke("review", proposed, *flags, "--json").stdout)[-1]
    assert statuses(proposed) == ["proposed", "replaced", "proposed", "accepted"]
    assert new["claim"].startswith("beta_upper95 >= 0.5 for 3 layers")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--reject K7", "K1 to K3"),
        ("--reject K1", "both accepted and rejected"),
        ("--edit K2 --set circuits=99", "from 5 to 32"),
    ],
)
def test_a_bad_flag_changes_nothing(proposed, invoke, flags, words):
    with pytest.raises(InputError, match=words):
        invoke("review", proposed, "--accept", "K1", *flags.split())
    assert statuses(proposed) == ["proposed"] * 3


def test_the_prompt_takes_answers_until_its_input_ends(proposed, invoke):
    invoke("review", proposed, typed="what?\nA\nreject\n")
    assert statuses(proposed) == ["accepted", "rejected", "proposed"]


def test_the_prompt_opens_an_editor_and_keeps_what_was_typed_after_a_mistake(
    proposed, invoke, monkeypatch
):
    edits = iter([("layers: 2", "layers: 99"), ("layers: 99", "layers: 9")])
    monkeypatch.setattr("click.edit", lambda text, extension: text.replace(*next(edits)))
    assert "from 1 to 64" in invoke("review", proposed, typed="s\ne\ny\nq\n").stderr
    assert read_ledger(proposed).entry("K4").conjecture.test_family.layers == 9
    assert statuses(proposed) == ["proposed", "replaced", "proposed", "accepted"]


def test_a_full_disk_is_found_before_a_reply_is_paid_for(run, server, quick_cli):
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "No space left" in quick_cli("conjecture", "propose", run, code=2).stderr
    assert server.asked == []
