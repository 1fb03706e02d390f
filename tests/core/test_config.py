"""One class gives validation, messages and a schema, and the three agree."""

import contextlib
import json
import random
import re
from collections.abc import Mapping
from typing import Literal

import attrs
import jsonschema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import qassay
from qassay import Document, InputError, Invalid, setting


@attrs.frozen(kw_only=True)
class Wait:
    kind: Literal["wait"] = "wait"
    time_us: float = setting("How long.", unit="µs", above=0, max=10)


@attrs.frozen(kw_only=True)
class Flip:
    kind: Literal["flip"] = "flip"


@attrs.frozen(kw_only=True)
class Plan:
    """A plan."""

    rounds: int | Literal["d"] = setting("Rounds.", default="d", min=1, max=9)
    steps: tuple[Wait | Flip, ...] = setting("Steps.", default=(), items=(0, 2))
    pairs: tuple[tuple[int, ...], ...] = setting("Pairs.", default=(), min=0)
    label: str | None = setting("A label.", default=None, length=4)
    quiet: bool = False
    weights: Mapping[str, float] = setting("Weights.", default=attrs.Factory(dict), min=0)


def test_a_config_survives_being_written_and_read():
    plan = Plan(rounds=3, steps=(Wait(time_us=1e-3), Flip()), pairs=((0, 1),), label="no")
    assert qassay.parse(Plan, Document.from_text(qassay.to_yaml(plan), "text").data) == plan


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"rounds": 10}, "rounds: 10 is out of range; allowed: from 1 to 9"),
        ({"rounds": True}, "rounds: got True; allowed: a whole number from 1 to 9 or d"),
        ({"rounds": 2.5}, "rounds: got 2.5"),
        (
            {"rounds": "3"},
            "got '3'; allowed: a whole number from 1 to 9 or d (written without quotes)",
        ),
        ({"rounds": 1, "ROUNDS": 2}, "rounds: is given twice"),
        ({"steps": [{"kind": "wait"}]}, "steps[0].time_us: is required; allowed: a number above 0"),
        ({"steps": [{"kind": "wait", "time_us": float("inf")}]}, "steps[0].time_us: got inf"),
        ({"steps": [{"kind": "turn"}]}, "steps[0].kind: got 'turn'; allowed: wait, flip"),
        ({"steps": [None] * 10**6}, "steps: has 1000000 items; allowed: 0 to 2"),
        ({"pairs": [[0, -1]]}, "pairs[0][1]: -1 is out of range; allowed: at least 0"),
        ({"label": "longer"}, "label: has 6 characters; allowed: at most 4"),
        ({"quiet": "yes"}, "quiet: got 'yes'; allowed: true or false"),
        ({"weights": {"a": 10**400}}, "weights.a: got 1000"),
        ({"weights": {"a": -1}}, "weights.a: -1.0 is out of range"),
        ({"label": 4.1}, "got 4.1; allowed: text or null (written in quotes)"),
        ({"quite": True}, "quite: unknown key. Did you mean quiet?"),
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(data, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        qassay.parse(Plan, data)


def test_ranges_also_hold_when_python_builds_the_class():
    with pytest.raises(Invalid, match="time_us: 0 is out of range"):
        Wait(time_us=0)


NUMBERS = st.integers(-1, 11) | st.sampled_from([0.5, 2.0, 10.5])
LEAVES = NUMBERS | st.booleans() | st.sampled_from(["d", "wait", "flip", "longer"])
STEP = st.dictionaries(st.sampled_from(["kind", "time_us", "other"]), LEAVES)
VALUES = LEAVES | STEP | st.lists(STEP | st.lists(NUMBERS, max_size=2), max_size=3)


@settings(max_examples=500)
@given(st.dictionaries(st.sampled_from([*attrs.fields_dict(Plan), "other"]), VALUES, max_size=2))
def test_the_schema_accepts_just_what_the_parser_does(data):
    try:
        qassay.parse(Plan, data)
        accepted = True
    except Invalid:
        accepted = False
    assert jsonschema.Draft202012Validator(qassay.json_schema(Plan)).is_valid(data) == accepted


def test_the_schema_carries_help_units_and_defaults():
    properties = qassay.json_schema(Plan)["properties"]
    wait = properties["steps"]["items"]["anyOf"][0]["properties"]["time_us"]
    assert wait["description"] == "How long. Unit: µs."
    assert properties["rounds"]["default"] == "d"


def test_set_takes_yaml_values_and_a_mapping_replaces_the_whole():
    document = Document.from_text("a: {b: 1, c: 2}\nz: 0", "file")
    assert document.with_setting("a.b=1e-3").data == {"a": {"b": 0.001, "c": 2}, "z": 0}
    assert document.with_setting("A={d: [x]}").data == {"a": {"d": ["x"]}, "z": 0}
    assert document.with_setting("n.e.w=a=b").data["n"] == {"e": {"w": "a=b"}}
    assert document.with_setting("z=").data["z"] is None
    for assignment in ("a", "=1", "z.y=1", "a=[1"):
        with pytest.raises(InputError, match="--set"):
            document.with_setting(assignment)


def test_set_changes_one_key_even_where_an_alias_shares_it():
    document = Document.from_text("a: &shared {x: 1}\nb: *shared", "file")
    assert document.with_setting("a.x=2").data == {"a": {"x": 2}, "b": {"x": 1}}
    assert document.data["a"] == {"x": 1}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a: .5e3", 500),
        ("a: 1E-3", 0.001),
        ("a: 010", 10),
        ("a: no", "no"),
        ("a: '.5e3'", ".5e3"),
        ("a: 2026-13-45", "2026-13-45"),
        ("a:\t1\t# why\n\t\n\t# more\n", 1),
        ("a: |\n  x\ty\n", "x\ty\n"),
        ("a: {1: x}", {"1": "x"}),
        ("a: {<<: &b {x: 1}, y: &b 2}", {"x": 1, "y": 2}),
        ('{\r\n\t"a": "\\ud835\\udf03"\r\n}', "\N{MATHEMATICAL ITALIC SMALL THETA}"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_yaml_is_read_as_version_1_2_has_it(text, value):
    assert Document.from_text(text, "file").data == {"a": value}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n\tb: 1", "line 2: .*\nIndent with spaces"),
        ("```yaml\na: 1\n```", "Remove the lines of ```"),
        ("a:\xa01\nb: 2", "non-breaking space"),
        ('// mine\n{"a": 1}', "A comment begins with #"),
        ("a: 1\n---\n", "line 2: `---` begins a second document"),
        ("a:\n  b: [0, -.INF]", r"line 2: a.b\[1\]: got -inf"),
        ("a: 1e999", "got inf"),
        ("1: a\n'1': b", "duplicate key"),
        ("&loop [*loop]", "nested more than"),
        ("a: !!python/object/apply:os.getcwd []", "the tag !!python/object.* is not allowed"),
        ("a: !!binary AA==", "the tag !!binary is not allowed"),
        ("a: !!bool maybe", "cannot be read"),
        ('a: "\\ud800"', "half of an escaped character"),
        ("? [1]\n: 2", "keys must be text"),
    ],
)
def test_yaml_that_json_could_not_hold_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Document.from_text(text, "file")


PIECES = [
    *"[]{}:,-?#|>'\"\\%=_.01e\t\n\r \0\x85\u2028\ufeff\ud800",
    *(": ", "- ", "\n  ", "---\n", "...\n", "&a ", "*a", "<<: ", "%YAML 1.1\n", "%TAG ! x\n", "0x"),
    *("!", "!!int ", "!!float ", "!!map ", "!!seq ", "!!str ", "!!null ", "!!merge ", "!!set "),
    *(".nan", "9e999", "\\U", "\\ud835", "rounds", "steps", "kind", "wait", "weights", "label"),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


@settings(max_examples=300)
@given(SOUP, SOUP)
def test_any_text_gives_strict_json_or_a_clear_error(text, value):
    for read in (
        lambda: Document.from_text(text, "file"),
        lambda: Document.from_text("steps: []", "file").with_setting(f"weights.a={value}"),
        lambda: Document.from_text("steps: []", "file").with_setting(value),
    ):
        with contextlib.suppress(InputError):
            document = read()
            assert json.loads(json.dumps(document.data, allow_nan=False)) == document.data
            with document.blaming():
                qassay.parse(Plan, document.data)


ATOMS = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
JSON = st.recursive(
    ATOMS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=8,
)


@example([".5e3", "\x85"], None)
@given(JSON, st.sampled_from([None, 2, "\t"]))
def test_what_json_or_to_yaml_writes_is_read_back_unchanged(value, indent):
    for text in (json.dumps({"a": value}, indent=indent), qassay.to_yaml({"a": value})):
        assert Document.from_text(text, "file").data == {"a": value}


def test_a_file_that_is_not_utf_8_is_named_as_such(tmp_path):
    (tmp_path / "file").write_text("a: 1", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        Document.read(tmp_path / "file")


def test_a_long_quoted_text_is_read_back_as_it_was_written():
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices(["word", " ", "  ", "\n", "\t", "\\", '"'], k=120))
        assert qassay.Document.from_text(qassay.to_yaml({"notes": text}), "x").data["notes"] == text
