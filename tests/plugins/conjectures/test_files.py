import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qassay
from qassay import InputError
from qassay_conjectures import conjecture_schema, parse_conjectures, read_conjectures

README = Path(__file__).parents[3] / "plugins/conjectures/README.md"
TYPED = """\
statement: The variance survives.
feature_predicate:
  all:
    - {feature: layers, op: >=, value: 2}
prediction:
  quantity: variance_at_max_n
  op: >
  value: 1e-3
test_family:
  rotation_axes: [x, y]
  entangler: cz
  layers: 2
"""
LAYERS = {"feature": "layers", "op": ">=", "value": 2}
CLEAN = {
    "statement": "The variance survives.",
    "feature_predicate": {"all": [LAYERS]},
    "prediction": {"quantity": "variance_at_max_n", "op": ">", "value": 0.001},
    "test_family": {"rotation_axes": ["x", "y"], "entangler": "cz", "layers": 2},
}
SAVED = {
    "unquoted operators": TYPED,
    "BOM and CRLF": "\ufeff" + TYPED.replace("\n", "\r\n"),
    "letter case": TYPED.replace("cz", "CZ").replace("[x, y]", "[Y, X]").replace("all:", "All:"),
    "comments and markers": f"# Mine\n\n---\n{TYPED}\n---\n",
    "JSON with tabs": json.dumps(CLEAN, indent="\t"),
    "a list": json.dumps([CLEAN]),
    "under a key": qassay.to_yaml({"conjectures": [CLEAN]}),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, way):
    (tmp_path / "mine").write_bytes(SAVED[way].encode())
    assert read_conjectures(tmp_path / "mine") == parse_conjectures(json.dumps(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("entangler: cz", "entangler: swap", 11, "allowed: cz, cx, rzz_fixed, none"),
        ("layers: 2", "layer: 2", 12, "Did you mean layers?"),
        ("layers: 2", "layers: 2\ncircuits: 4", 13, "from 5 to 32"),
        ("layers: 2", "layers: 2\npoints: 9", 13, "from 4 to 8"),
        ("layers: 2", "layers: 2\nn_range: [8, 129]", 13, "from 2 to 128"),
        ("layers: 2", "layers: 2\nn_range: [16, 8]", 13, "room for 5 different sizes"),
        ("layers: 2", "layers: 2\n  observable: Z8", 13, "qubit 8"),
        ("layers: 2", "layers: 7\n  pattern: all_to_all", 12, "at most 6"),
        ("[x, y]", "[x, x]", 10, "each axis once"),
        ("1e-3", "polynomial", 8, "a number"),
        ("1e-3", ".nan", 8, "a number"),
        ("op: >\n", "op: =\n", 7, "<, <=, >, >=, =="),
        ("variance_at_max_n", "verdict", 7, "allowed for verdict: ==, !="),
        ("feature: layers", "feature: depth", 4, "light_cone_qubits"),
        ("feature: layers", "feature: pattern", 4, "allowed for pattern: ==, !=, in"),
        ("layers, op: >=, value: 2", "pattern, op: ==, value: star", 4, "brick, ladder"),
        ("  all:", "  any: []\n  all:", 3, "1 to 64"),
        ("  all:", "  not:", 3, "all, any"),
        ("The variance survives.", "' '", 1, "is empty"),
    ],
)
def test_an_error_gives_the_file_the_line_and_what_is_allowed(old, new, line, words):
    with pytest.raises(InputError, match=rf"^mine.yaml, line {line}: .*{re.escape(words)}"):
        parse_conjectures(TYPED.replace(old, new), source="mine.yaml")


def test_lines_count_on_through_several_documents():
    assert len(parse_conjectures(f"{TYPED}---\n{TYPED}")) == 2
    with pytest.raises(InputError, match=r"line 24: test_family\.entangler"):
        parse_conjectures(f"{TYPED}---\n{TYPED.replace('cz', 'swap')}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing\n", "holds no conjecture"),
        (json.dumps([CLEAN] * 101), "more than 100"),
        ('{"format": "qassay.conjectures", "format_version": 1}', "Name its folder"),
    ],
    ids=["empty", "too many", "a ledger"],
)
def test_a_file_that_is_no_list_of_conjectures_says_why(text, words):
    with pytest.raises(InputError, match=words):
        parse_conjectures(text)


def nested(levels):
    return {"any": [nested(levels - 1)]} if levels else LAYERS


def test_the_schema_and_the_parser_allow_the_same_nesting(claim, conjecture):
    jsonschema.validate(claim(feature_predicate=nested(4)), conjecture_schema())
    jsonschema.validate(qassay.to_plain(conjecture()), conjecture_schema())
    conjecture(feature_predicate=nested(4))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(claim(feature_predicate=nested(5)), conjecture_schema())
    with pytest.raises(InputError, match="4 levels"):
        conjecture(feature_predicate=nested(5))


def test_a_predicates_size_is_counted_over_the_whole_tree(conjecture):
    conjecture(feature_predicate={"all": [LAYERS] * 63})
    with pytest.raises(InputError, match="64 comparisons and groups"):
        conjecture(feature_predicate={"all": [{"any": [LAYERS] * 31}] * 2})


@pytest.mark.parametrize(
    ("feature", "op", "value", "holds"),
    [
        ("layers", "<", 2, False),
        ("layers", "<=", 2, True),
        ("layers", "!=", 2, False),
        ("pattern", "==", "Ring", True),
        ("pattern", "!=", "ring", False),
        ("pattern", "in", ["brick", "ladder"], False),
        ("rotation_axes", "contains", "y", True),
        ("rotation_axes", "==", ["y"], False),
        ("rotation_axes", "==", ["y", "x"], True),
    ],
)
def test_comparisons_mean_what_they_say(conjecture, feature, op, value, holds):
    measure = {"layers": 2, "pattern": "ring", "rotation_axes": ["x", "y"]}.get
    comparison = {"feature": feature, "op": op, "value": value}
    never = {"feature": "layers", "op": ">", "value": 9}
    for tree in ({"all": [comparison, LAYERS]}, {"any": [never, comparison]}):
        assert conjecture(feature_predicate=tree).predicate.holds(measure) == holds


def test_sizes_are_distinct_and_reach_both_ends(conjecture):
    assert conjecture(n_range=[8, 128], points=5).sizes == (8, 16, 32, 64, 128)
    for points in range(4, 9):
        for smallest in (2, 3, 7, 100):
            for largest in range(smallest + points - 1, 129, 3):
                sizes = conjecture(n_range=[smallest, largest], points=points).sizes
                assert (sizes[0], sizes[-1], len(set(sizes))) == (smallest, largest, points)


def test_the_manuals_conjecture_is_supported(result_of):
    [conjecture] = parse_conjectures(README.read_text().split("```yaml")[1].split("```")[0])
    assert result_of(conjecture).verdict == "supported"


WORDS = re.findall(r"\w+|\W", TYPED)
ODD_WORDS = ["", "null", "[]", "{}", "-1", "1e999", "true", "all", "\n---\n", "&a", "*a", "<<"]


@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(ODD_WORDS), max_size=2))
def test_any_slip_gives_a_conjecture_that_can_be_stored_or_a_message(slips):
    try:
        found = parse_conjectures("".join(slips.get(at, word) for at, word in enumerate(WORDS)))
    except InputError:
        return
    assert parse_conjectures(qassay.to_yaml(found)) == found
