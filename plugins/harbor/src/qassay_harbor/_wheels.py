"""Packs an installed distribution as a wheel again.

qassay is on no index, and an installed copy has no project files to build from. What is installed
is also exactly what the user has been running.
"""

import base64
import csv
import functools
import hashlib
import importlib.util
import io
import json
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from qassay import InputError

_WHEEL = "Wheel-Version: 1.0\nGenerator: qassay\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_COMPILED = (".so", ".pyd", ".dylib")


@functools.cache
def wheel_of(name: str) -> tuple[str, bytes]:
    """The wheel's file name and content, which is the same whenever the files are."""
    distribution = metadata.distribution(name)
    stem = f"{canonicalize_name(name).replace('-', '_')}-{distribution.version}"
    files = {
        place.as_posix(): path.read_bytes()
        for place, path in sorted(_code_of(distribution))
        if "__pycache__" not in place.parts and path.is_file()
    }
    if not files or any(place.endswith(_COMPILED) for place in files):
        raise InputError(
            f"{name} cannot be exported: it has {'compiled code' if files else 'no modules'}.",
            "Only pure Python is packed. Put compiled code in a dependency that is on an index.",
        )
    about = {
        "METADATA": distribution.read_text("METADATA") or distribution.read_text("PKG-INFO"),
        "entry_points.txt": distribution.read_text("entry_points.txt"),
        "WHEEL": _WHEEL,
    }
    files |= {f"{stem}.dist-info/{file}": text.encode() for file, text in about.items() if text}
    record = f"{stem}.dist-info/RECORD"
    return f"{stem}-py3-none-any.whl", _zipped(files | {record: _record(files, record)})


def is_editable(distribution: metadata.Distribution) -> bool:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    return bool(origin.get("dir_info", {}).get("editable"))


def _code_of(distribution: metadata.Distribution) -> Iterator[tuple[Path, Path]]:
    """Each file's place in the wheel, and its place here."""
    if distribution.read_text("RECORD") and not is_editable(distribution):
        for file in distribution.files or ():
            if file.parts[0] != ".." and not file.parts[0].endswith(".dist-info"):
                yield Path(file), Path(file.locate())
        return
    # An editable install lists no code, so its modules are found as an import would find them.
    modules = {point.module.partition(".")[0] for point in distribution.entry_points}
    modules.update((distribution.read_text("top_level.txt") or "").split())
    modules.add(canonicalize_name(distribution.name).replace("-", "_"))
    for spec in map(importlib.util.find_spec, modules):
        if spec and spec.submodule_search_locations:
            for package in map(Path, spec.submodule_search_locations):
                for path in package.rglob("[!.]*"):
                    yield spec.name / path.relative_to(package), path
        elif spec and spec.origin:
            yield Path(Path(spec.origin).name), Path(spec.origin)


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for place, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        writer.writerow([place, f"sha256={digest}", len(data)])
    writer.writerow([own_name, "", ""])
    return text.getvalue().encode()


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for place, data in files.items():
            entry = zipfile.ZipInfo(place)  # with a fixed date
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
