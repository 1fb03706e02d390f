"""An evaluator with its config, in a form that can be stored and sent to workers."""

import functools
import importlib.util
import linecache
import os
import re
import sys
import types
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, cast, get_args

import attrs

import qassay
from qassay import Document, InputError, Invalid, ProgramEvaluator, Stage
from qassay_discovery._records import EvaluatorId

MAX_FILE_BYTES = 16 * 2**20
_MEMBERS = (
    "version",
    "config_type",
    "calls",
    "score",
    "baselines",
    "deliver",
    "auditor",
    "attacks",
)


@attrs.frozen
class Scoring:
    """Two are equal when their fingerprints are."""

    id: EvaluatorId
    config: Mapping[str, Any] = attrs.field(eq=False)
    """Complete, with defaults filled in."""
    files: Mapping[str, bytes] = attrs.field(eq=False, repr=False)
    """A local evaluator's source and any data files, by the names that the config uses."""

    @classmethod
    def prepare(cls, kind: str, config: object, read: Callable[[str], bytes]) -> "Scoring":
        """Check the config against the evaluator. `Invalid` paths start inside the config."""
        try:
            return cls._prepare(kind, config, read)
        except (qassay.QassayError, OSError):
            raise
        except Exception as error:
            cause = f"The evaluator {kind} is broken: {type(error).__name__}: {error}"
            raise (InputError if is_local(kind) else qassay.MissingError)(cause) from error

    @classmethod
    def _prepare(cls, kind: str, config: object, read: Callable[[str], bytes]) -> "Scoring":
        files: dict[str, bytes] = {}

        def keep(name: str) -> bytes:
            if name not in files:
                files[name] = read(name)
            return files[name]

        if not is_local(kind):
            kind = qassay.find("evaluators", kind).name
        evaluator_type = _evaluator_type(kind, keep)
        complete: Any = config
        for _ in range(2):  # the second pass gives defaults the form that they have when read back
            parsed: Any = qassay.parse(evaluator_type.config_type, complete, open_file=keep)
            complete = qassay.to_plain(parsed)
        contents = {name: qassay.digest(content) for name, content in files.items()}
        source = "" if is_local(kind) else _source_digest(kind)
        fingerprint = qassay.digest([source, contents, complete])
        scoring = cls(EvaluatorId(kind, evaluator_type.version, fingerprint), complete, files)
        evaluator = scoring.evaluator
        if not isinstance(evaluator.rubric, qassay.Rubric):
            raise TypeError("its rubric is not a qassay.Rubric")
        qassay.to_json([list(call) for stage in get_args(Stage) for call in evaluator.calls(stage)])
        return scoring

    @property
    def evaluator(self) -> ProgramEvaluator:
        return _built(self)[1]

    @property
    def parsed_config(self) -> Any:
        return _built(self)[0]


def as_document(config: Mapping[str, Any] | Document | None) -> Document:
    return config if isinstance(config, Document) else Document(config or {}, {(): "config"})


def reader_in(*folders: Path) -> Callable[[str], bytes]:
    """Reads a named file from the first of the folders that has it."""

    def read(name: str) -> bytes:
        paths = [folder / os.path.expanduser(name) for folder in folders]
        path = next((path for path in paths if path.is_file()), None)
        if path is None:
            raise Invalid(f"there is no file {' or '.join(dict.fromkeys(map(str, paths)))}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Invalid(f"{path} is over the limit of 16 MiB")
        return path.read_bytes()

    return read


@functools.lru_cache(maxsize=8)
def _built(scoring: Scoring) -> tuple[Any, ProgramEvaluator]:
    read = scoring.files.__getitem__
    evaluator_type = _evaluator_type(scoring.id.kind, read)
    config: Any = qassay.parse(evaluator_type.config_type, scoring.config, open_file=read)
    return config, evaluator_type(config)


def is_local(kind: str) -> bool:
    return kind.lower().endswith(".py")


def _evaluator_type(kind: str, read: Callable[[str], bytes]) -> type[ProgramEvaluator]:
    if is_local(kind):
        try:
            source = read(kind)
        except Invalid as error:
            raise InputError(f"The evaluator cannot be read: {error.problem}.") from None
        found = _from_source(kind, source)
    else:
        found = qassay.load("evaluators", kind)
    if hasattr(found, "judge"):
        raise InputError(
            f"The evaluator '{kind}' judges answers in the lab, not programs.",
            "See the others with: qassay plugins evaluators",
        )
    if lacking := [name for name in _MEMBERS if not hasattr(found, name)]:
        raise InputError(
            f"The evaluator '{kind}' has no {' and no '.join(lacking)}.",
            "Subclass qassay.ProgramEvaluator, and write its `rubric` and `score`.",
        )
    return cast("type[ProgramEvaluator]", found)


@functools.cache
def _from_source(name: str, source: bytes) -> Any:
    module = types.ModuleType(f"local_evaluator_{qassay.digest(source)[:12]}")
    sys.modules[module.__name__] = module
    # `inspect` must find this source, and not whatever has that name in the current folder.
    filename = f"{module.__name__}/{Path(name).name}"
    try:
        lines = importlib.util.decode_source(source).splitlines(keepends=True)
        linecache.cache[filename] = (len(source), None, lines, filename)
        exec(compile(source, filename, "exec"), module.__dict__)
        return module.qassay_evaluator()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The evaluator {name} is broken: {type(error).__name__}: {error}",
            "It must define qassay_evaluator(), which returns the evaluator's class.",
        ) from error


@functools.cache
def _source_digest(kind: str) -> str:
    """A digest of the evaluator's package, and of the kits that it computes with."""
    plugin = qassay.find("evaluators", kind)
    required = " ".join(metadata.requires(plugin.distribution) or ())
    kits = [name.replace("-", "_") for name in re.findall(r"qassay-kit-[\w-]+", required)]
    digests = []
    for package in [plugin.entry_point.module.partition(".")[0], *sorted(set(kits))]:
        if (spec := importlib.util.find_spec(package)) and spec.origin:
            origin = Path(spec.origin)
            files = (
                sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
            )
            digests += [qassay.digest(file.read_bytes()) for file in files]
    return qassay.digest(digests)
