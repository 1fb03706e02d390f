"""Stored files: versioned JSON, written atomically, by one writer at a time."""

import fcntl
import io
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar, cast

import attrs
import cattrs

from qassay._errors import InputError
from qassay._plain import to_json

T = TypeVar("T")
MAX_TEXT_BYTES = 2**20


@attrs.frozen
class Format(Generic[T]):
    """A kind of stored JSON file, and the attrs class that it holds."""

    name: str
    version: int
    holds: type[T]

    def write(self, path: Path, value: T) -> None:
        fields = attrs.asdict(cast(Any, value), recurse=False)
        document = {"format": self.name, "format_version": self.version, **fields}
        write_atomically(path, (to_json(document, indent=1) + "\n").encode())

    def read(self, path: Path) -> T:
        try:
            document = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged: {error}.") from None
        if not isinstance(document, dict) or document.get("format") != self.name:
            raise InputError(f"{path} is not a {self.name} file.")
        if (found := document.get("format_version")) != self.version:
            raise InputError(
                f"{path} has format version {found}; this qassay reads version {self.version}.",
                "Upgrade qassay to open it.",
            )
        return from_plain(document, self.holds, str(path))


def from_plain(data: Any, cls: type[T], source: str) -> T:
    """Rebuild a record that qassay wrote. What people and agents write goes through `parse`."""
    try:
        return cattrs.structure(data, cls)
    except cattrs.BaseValidationError as error:
        raise InputError(f"{source} is damaged: {cattrs.transform_error(error)[0]}.") from None


def write_atomically(path: Path, data: bytes | BinaryIO, *, sync: bool = True) -> None:
    """A reader, or a restart after a crash, finds the old content or the new, never a part.

    Without `sync` it is quicker, and a power cut may spoil the file.
    """
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as stream:
            shutil.copyfileobj(io.BytesIO(data) if isinstance(data, bytes) else data, stream, 2**20)
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """A file that a person wrote, with any byte-order mark dropped and line ends made LF."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of 1 MiB.")
    return text


def new_folder(parent: Path, prefix: str = "") -> Path:
    """Make a folder named by the time in UTC and four hex digits."""
    name = f"{prefix}{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"
    try:
        (parent / name).mkdir(parents=True)
    except FileExistsError as error:
        if not (parent / name).exists():
            raise InputError(f"{error.filename} is not a folder.") from None
        return new_folder(parent, prefix)
    except OSError as error:
        raise InputError(
            f"Cannot make a folder in {parent}: {error.strerror}.", "Choose another with --out."
        ) from None
    return parent / name


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The lock ends with the process, however that ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another qassay process is writing to {folder}.", "Wait for it, or stop it."
            ) from None
        yield
    finally:
        os.close(descriptor)
