"""Every command and every block of Python in the manual, run as a reader would."""

import ast
import importlib
import re

import pytest
from manual_not_run import NOT_RUN
from manual_pages import PAGES, blocks, examples
from manual_reader import Reader, Step
from manual_stand_ins import STAND_INS

pytestmark = [pytest.mark.manual, pytest.mark.timeout(900)]


def follow(reader, found):
    program = ""
    for language, text in found:
        if language == "python":
            check_imports(text)
            # A block that imports nothing goes on from the one before it.
            text = program = text if re.search(r"^(from|import) ", text, re.M) else program + text
        if checks := [check for pattern, _, check in NOT_RUN if re.search(pattern, text)]:
            checks[0](text)
            continue
        step = Step(text)
        with step.stack:
            for pattern, stand_in in STAND_INS[language]:
                if re.search(pattern, step.text):
                    stand_in(reader, step)
            if language == "python":
                named = re.match(r"# (\S+\.py)\n", text)
                file = reader.folder / (named[1] if named else "example.py")
                file.write_text(step.text)
                step.text = f"{'pytest' if 'def test_' in text else 'python'} {file.name}"
            reader.take(step)


def check_imports(block):
    """Those inside functions too, which running the block may never reach."""
    for node in ast.walk(ast.parse(block)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("qassay"):
            module = importlib.import_module(node.module)
            for alias in node.names:
                if not hasattr(module, alias.name):
                    importlib.import_module(f"{node.module}.{alias.name}")


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page))])
def test_a_page_works_as_written(page, tmp_path):
    follow(Reader(page, tmp_path), examples(page))


@pytest.mark.parametrize(
    "example",
    [
        ("sh", "qassay tasks --no-such-flag"),
        ("sh", "qassay tasks no-such-task | cat"),
        ("sh", "no-such-program"),
        ("python", "print(undefined)\n"),
    ],
)
def test_a_wrong_example_would_be_noticed(example, tmp_path):
    with pytest.raises(AssertionError, match="exit code"):
        follow(Reader("README.md", tmp_path), [example])
