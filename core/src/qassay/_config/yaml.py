"""YAML 1.2 as the values that JSON has, within limits, with the line of every key."""

import io
import math
import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scanner import Scanner

from qassay._config.fields import Invalid, KeyPath
from qassay._errors import InputError
from qassay._plain import to_plain

MAX_NODES = 100_000
MAX_DEPTH = 32
MAX_CHARACTERS = 4 * 2**20
MAX_DIGITS = 400

_TAG = "tag:yaml.org,2002:"
_KINDS = ("null", "bool", "int", "float", "str", "seq", "map")
_INFINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
_MISSED_FLOAT = re.compile(r"[-+]?\.[0-9]+[eE][0-9]+")
"""A number in YAML 1.2, which ruamel.yaml takes for text."""
_PASTED = {
    r"(?m)^```": "Remove the lines of ``` around it.",
    r"\xa0": "Replace the non-breaking space there with a plain one.",
    r"(?m)(^|[ \t])//": "A comment begins with #.",
}
_LINE_END = re.compile(r"[ \t]*[#\r\n\0]")


def read_yaml(text: str, source: str) -> tuple[Any, dict[KeyPath, str]]:
    """The data, and the place of each value by its keys in small letters."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner, yaml.Composer = _Scanner, _Composer
    try:
        if (root := yaml.compose(text)) is None:
            return None, {}
        origins = _visit(root, source)
        return yaml.constructor.construct_document(root), origins
    except _TooMuch as excess:
        raise InputError(f"{source} {excess}.") from None
    except RecursionError:
        raise too_deep(source) from None
    # ruamel.yaml lets Python's own errors through, for `!!bool maybe` or `%YAML 1.3`.
    except (YAMLError, ValueError, TypeError, LookupError, OverflowError, AssertionError) as error:
        raise _syntax_error(error, text, source) from None


def to_yaml(value: object) -> str:
    yaml = YAML()
    yaml.Representer = _Representer
    yaml.width = sys.maxsize  # folding a quoted line can add a space to it
    stream = io.StringIO()
    yaml.dump(to_plain(value), stream)
    return stream.getvalue()


def too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested more than {MAX_DEPTH} deep.")


class _TooMuch(Exception):
    pass


class _Representer(RoundTripRepresenter):
    """Quotes the texts that would not be read back as they were."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        if tag == f"{_TAG}str" and (_MISSED_FLOAT.fullmatch(value) or not value.isprintable()):
            style = '"'
        return super().represent_scalar(tag, value, style, anchor)


class _Scanner(Scanner):
    """Takes a tab for a space wherever it is not indentation, as YAML 1.2 does."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.reader.peek() == "\t":
            text, at = self.reader.buffer, self.reader.pointer
            if not text[at - self.reader.column : at].strip() and not _LINE_END.match(text, at):
                return
            while self.reader.peek() in " \t":
                self.reader.forward()
            super().scan_to_next_token()


class _Composer(Composer):
    """Gives up early on too many values, since parsing them is the slow part."""

    count = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.warn_double_anchors = False  # an anchor's name may be used again
        self.count += not (isinstance(parent, MappingNode) and index is None)  # not keys
        if self.count > MAX_NODES + 1:
            raise _TooMuch(f"has more than {MAX_NODES:,} values")
        return super().compose_node(parent, index)


def _visit(root: Node, source: str) -> dict[KeyPath, str]:
    """Visit every node, through aliases too, which is what stops a file that expands hugely."""
    origins: dict[KeyPath, str] = {}
    waiting: list[tuple[KeyPath, Node, Node]] = [((), root, root)]
    count = characters = 0
    while waiting:
        path, start, node = waiting.pop()
        if len(path) > MAX_DEPTH:
            raise too_deep(source)
        origins[path] = f"{source}, line {start.start_mark.line + 1}"
        try:
            _settle(node)
            children = _children(node)
        except Invalid as error:
            keys = (key[:60] if isinstance(key, str) else key for key in path)
            raise InputError(f"{origins[path]}: {error.under(*keys)}") from None
        waiting += (((*path, key), key_node, child) for key, key_node, child in children)
        count += len(children)
        characters += sum(len(key) for key, _, _ in children if isinstance(key, str))
        characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if count > MAX_NODES:
            raise _TooMuch(f"expands to more than {MAX_NODES:,} values")
        if characters > MAX_CHARACTERS:
            raise _TooMuch("expands to more than 4 MiB of text")
    return origins


def _children(node: Node) -> list[tuple[str | int, Node, Node]]:
    if isinstance(node, SequenceNode):
        return [(index, child, child) for index, child in enumerate(node.value)]
    if not isinstance(node, MappingNode):
        return []
    for key, _ in node.value:
        if not isinstance(key, ScalarNode):
            raise Invalid("keys must be text")
        if key.tag != f"{_TAG}merge":
            key.tag, key.value = f"{_TAG}str", _whole(key.value)
    return [(key.value.lower(), key, child) for key, child in node.value]


def _settle(node: Node) -> None:
    """Make the node one that JSON has too, or refuse it."""
    kind = str(node.tag).removeprefix(_TAG)
    if isinstance(node, ScalarNode):
        if kind in ("timestamp", "value", "merge"):  # YAML 1.1's, and text in 1.2
            kind = "str"
        if kind == "str" and not node.style and _MISSED_FLOAT.fullmatch(node.value):
            kind = "float"
        if kind in ("int", "float"):
            _require_finite(node.value, kind)
        node.value = _whole(node.value)
    if kind not in _KINDS:
        raise Invalid(f"the tag {str(node.tag).replace(_TAG, '!!'):.60} is not allowed")
    node.tag = _TAG + kind


def _require_finite(written: str, kind: str) -> None:
    if len(written) > MAX_DIGITS:
        raise Invalid(f"a number of {len(written):,} digits; allowed: at most {MAX_DIGITS}")
    if _INFINITE.fullmatch(written):
        raise Invalid(f"got {written.replace('.', '').lower()}; allowed: a number that is finite")
    if kind == "float" and not math.isfinite(number := float(written.replace("_", ""))):
        raise Invalid(f"got {number}; allowed: a number that is finite")


def _whole(text: str) -> str:
    """JSON writes a character beyond U+FFFF as two escapes, which ruamel.yaml leaves apart."""
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise Invalid("holds half of an escaped character") from None


def _syntax_error(error: Exception, text: str, source: str) -> InputError:
    mark = getattr(error, "problem_mark", None)
    place = f"{source}, line {mark.line + 1}" if mark else source
    problem = str(getattr(error, "problem", None) or error).partition("\n")[0][:300]
    if not isinstance(error, YAMLError):
        return InputError(f"{place}: a value cannot be read ({problem}).")
    if "another document" in problem:
        return InputError(f"{place}: `---` begins a second document.", "Remove that line.")
    if "'\\t'" in problem:
        return InputError(f"{place}: {problem}", "Indent with spaces.")
    # The fault often shows only on the line after the one that holds it.
    near = "\n".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]) if mark else ""
    remedies = (remedy for sign, remedy in _PASTED.items() if re.search(sign, near))
    return InputError(f"{place}: {problem}", next(remedies, ""))
