import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qassay
from qassay_lab import read_table

CLEAN = """agent,task,outcome,metric,direction
ann,r,pass,1.5,min
bob,r,no_submission,,min
"b, c",p,science,,
"""
EXPECTED = [
    qassay.TrialResult(agent="ann", task="r", outcome="pass", metric=1.5, direction="min"),
    qassay.TrialResult(agent="bob", task="r", outcome="no_submission", direction="min"),
    qassay.TrialResult(agent="b, c", task="p", outcome="science"),
]
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "title": 'Results, "final"; agent,,\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "semicolons": "sep=;\nagent;task;outcome;metric;direction\nann;r;pass;1,500;min\n"
    "bob;r;no_submission;;\nb, c;p;science\n",
    "tabs": "agent\ttask\toutcome\tmetric\tdirection\nann\tr\tpass\t1,5\tmin\n"
    "bob\tr\tno_submission\t-\tmin\nb, c\tp\tscience\t\t\n",
    "R": '"","agent","task","outcome","metric","direction","repeat","category"\n'
    '"1","ann","r","pass",1.5,"min",NA,NA\n"2","bob","r","no_submission",NA,"min",NA,NA\n'
    '"3","b, c","p","science",NA,NA,NA,NA\n',
    "two files joined": CLEAN.replace("bob", "\ufeff" + CLEAN.partition("ann")[0] + "bob"),
    "by hand": ", Outcome, Task, AGENT, Direction, Metric, Note\n, PASS, r, ann , Min, 15e-1, ok\n"
    ', No submission, R, bob, , NA,\n, Science, p, "b, c",,,,,\n',
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "trials.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "trials.csv")

    return read


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, way):
    assert read(SAVED[way]) == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x,r,passed,1,min", "line 5: the outcome is 'passed'; allowed: pass, science"),
        ("x,r,pass,,min", "line 5: a trial that passes a race's gate needs a metric"),
        ("x,r,pass,1,max", "line 5: r has both directions"),
        ("x,s,pass,1,", "line 5: a metric needs a direction"),
        ('x,r,pass,"1,234",min', "may be for decimals or thousands"),
        ("x,r,pass,1,5,min", "line 5: it has 6 cells, and the header has 5"),
        ("x,r,pass,inf,min", "is not a number"),
        ('x,p,pass,,"oops\ny,p,pass,,', "unexpected end of data"),
        ("task,agent,outcome", "a second header has its columns in another order"),
        (",r,pass,1,min", "the agent is blank"),
        ('"x,r,pass,1,min\n' + "yyy\n" * 50_000, "field larger than field limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_or_ambiguous_row_is_named(read, row, message):
    with pytest.raises(qassay.InputError, match=message):
        read(CLEAN + row)


def test_a_file_with_no_header_or_in_another_encoding_is_told_why(read):
    with pytest.raises(qassay.InputError, match="No column is named agent"):
        read("model,task,outcome\n")
    with pytest.raises(qassay.InputError, match="not UTF-8"):
        read(CLEAN, "utf-16")


def test_numbers_mean_the_same_in_every_row_or_are_refused(read):
    first, second = read("agent,task,outcome,instance\na,p,pass,1\nb,p,pass,1.0\n")
    assert first.instance == second.instance
    with pytest.raises(qassay.InputError, match="decimals or thousands"):
        read("agent;task;outcome;metric;direction\na;r;pass;1.200;min\nb;r;pass;950;min\n")


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,261.5", 1261.5), ("-2.001.261,5", -2001261.5), ("1\xa0261,5", 1261.5), ("1 261", 1261)],
)
def test_thousands_are_read_where_their_mark_is_certain(read, cell, value):
    (trial,) = read(f"agent;task;outcome;metric;direction\na;r;pass;{cell};min\n")
    assert trial.metric == value


def test_an_installed_task_brings_its_category_and_layers(read):
    (trial,) = read("agent,task,outcome\na,drifted-t1,pass\n")
    assert (trial.category, trial.layers) == ("characterization", ("device",))


def test_rank_leaves_out_quarantined_rows_and_compares_agents_in_any_letter_case(cli):
    rows = ["A,p,pass", "A,q,pass", "A,q,infrastructure", "B,p,pass", "B,q,contract"]
    (cli.folder / "t.csv").write_text("\n".join(["agent,task,outcome", *rows]))
    result = cli.json("rank", "t.csv", "--compare", "a", "b")
    assert [(agent["name"], agent["value"]) for agent in result["agents"]] == [("A", 1), ("B", 0.5)]
    assert result["comparison"]["difference"]["value"] == 0.5
    assert "do not tell them apart" in cli("rank", "t.csv", "--compare", "A", "B").stdout
    assert "There are: A, B" in cli("rank", "t.csv", "--compare", "A", "C", code=2).stderr


CELLS = st.sampled_from(["", "a", "b", "pass", "science", "min", "MAX", "NA", "t-count-race"])
CELLS |= st.text('"\n\r\0 ,;.-e019²٣\ufeff', max_size=5) | st.floats().map(str)
ROWS = st.tuples(
    st.sampled_from("ab"),
    st.sampled_from(["p", "q", "r", "t-count-race"]),
    st.sampled_from(["pass", "science"]),
    st.lists(CELLS, max_size=5),
).map(lambda row: [*row[:3], *row[3]])


@settings(max_examples=150)
@given(rows=st.lists(ROWS | st.lists(CELLS), max_size=6), separator=st.sampled_from(",;\t"))
def test_any_table_is_ranked_or_refused_with_a_reason(read, rows, separator):
    header = ["agent", "task", "outcome", "metric", "direction", "instance", "repeat", "category"]
    for scorer in ("pass_rate", "bradley_terry"):
        with contextlib.suppress(qassay.InputError):
            trials = read("\n".join(map(separator.join, [header, *rows])))
            ranking = qassay.load("scorers", scorer, options={}).rank(trials)
            assert all(each.low <= each.value <= each.high for each in ranking.agents.values())
