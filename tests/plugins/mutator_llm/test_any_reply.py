"""Whatever a model writes, it makes a valid child inside the region, or is unusable."""

import ast
import contextlib

from hypothesis import given
from hypothesis import strategies as st

from qassay import Region
from qassay_kit_llm import Reply, ToolCall
from qassay_mutator_llm._answers import TOOL, answer_in
from qassay_mutator_llm._patches import Unusable, patched

PARENT = "z = 0\n# EVOLVE-BLOCK-START\na = 1\nif a:\n\tb = 2\n# EVOLVE-BLOCK-END\nc = 3\n"
CODE = st.lists(
    st.sampled_from(
        ["a = 1", "b = 2", "c = 3", "if a:", "# EVOLVE-BLOCK-END", *"7\n\r\t #\\'\0\f\ud800"]
    ),
    max_size=3,
).map("".join)
BLOCK = st.builds("<<<<<<< SEARCH\n{}\n=======\n{}\n>>>>>>> REPLACE\n".format, CODE, CODE)
EDITS = st.lists(st.fixed_dictionaries({"search": CODE, "replace": CODE}), max_size=2)
JSON = st.recursive(
    st.none() | st.integers() | CODE,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["search", "replace"]), inner),
    max_leaves=4,
)


def assert_sound(**said):
    with contextlib.suppress(Unusable):
        answer = answer_in(Reply(model="m", prompt_hash="", stop="finished", **said))
        child = patched(PARENT, answer.edits)
        ast.parse(child.encode())
        assert child != PARENT
        assert Region.of(PARENT).surrounds(child)


@given(st.lists(BLOCK | CODE | st.just("=======\n"), max_size=3).map("".join))
def test_any_text(text):
    assert_sound(text=text)


@given(EDITS | JSON, JSON)
def test_any_arguments(edits, rationale):
    assert_sound(calls=(ToolCall("1", TOOL.name, {"edits": edits, "rationale": rationale}),))
