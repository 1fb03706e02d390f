"""Records on disk, beside the log and named by their digest."""

import hashlib
import math
import os
import re
import zipfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import InputError, Record


class DamagedRecord(InputError):
    pass


@attrs.frozen
class Layout:
    shape: tuple[int, ...]
    dtype: str
    axes: tuple[str, ...]


@attrs.frozen
class LoggedRecord:
    """What the log says of a record."""

    sha256: str
    arrays: Mapping[str, Layout]
    clock_s: float | None = None

    def file(self, folder: Path) -> Path:
        return folder / "records" / f"{self.sha256}.npz"


@attrs.frozen
class StoredRecord(LoggedRecord):
    """The same, with the reading and writing that only the lab does."""

    @classmethod
    def of(cls, logged: LoggedRecord) -> "StoredRecord":
        return cls(logged.sha256, logged.arrays, logged.clock_s)

    @classmethod
    def write(cls, folder: Path, record: Record) -> "StoredRecord":
        layouts = {}
        for name, array in record.arrays.items():
            kind = array.dtype.kind
            if not (kind in "biu" or (kind == "f" and np.isfinite(array).all())):
                raise ValueError(f"the record's array {name} is not all real and finite")
            if len(record.axes[name]) != array.ndim:
                raise ValueError(f"the record's array {name} needs a name for each axis")
            layouts[name] = Layout(array.shape, array.dtype.name, record.axes[name])
        draft = folder / "records" / ".draft"  # jobs end one at a time
        draft.parent.mkdir(exist_ok=True)
        try:
            stored = cls(_saved(record, draft), layouts, record.clock_s)
            draft.replace(stored.file(folder))
        finally:
            draft.unlink(missing_ok=True)
        return stored

    def taken_at(self, asked_s: float) -> float:
        return asked_s if self.clock_s is None else self.clock_s

    def is_intact(self, folder: Path) -> bool:
        if not (re.fullmatch("[0-9a-f]{64}", self.sha256) and self.file(folder).is_file()):
            return False
        with self.file(folder).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256

    def load(self, folder: Path) -> Record:
        """Raises `DamagedRecord` for a file that the lab did not write, whatever its digest."""
        file = self.file(folder)
        try:
            with zipfile.ZipFile(file) as archive:
                room = file.stat().st_size
                if sum(member.file_size for member in archive.infolist()) > room:
                    raise ValueError("it is compressed, as no record is")
                arrays = {name: _array(archive, name, each) for name, each in self.arrays.items()}
        except (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile) as error:
            raise DamagedRecord(f"The record {file} cannot be read: {error}.") from None
        return Record(arrays, {name: each.axes for name, each in self.arrays.items()}, self.clock_s)


def _saved(record: Record, file: Path) -> str:
    """Write it through to the disk, and return its digest."""
    with file.open("w+b") as stream, ThreadPoolExecutor(1) as meanwhile:
        np.savez(stream, **record.arrays)  # type: ignore[arg-type]
        stream.flush()
        synced = meanwhile.submit(os.fsync, stream.fileno())
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        synced.result()
    return digest


def _array(archive: zipfile.ZipFile, name: str, layout: Layout) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        is_held = math.prod(shape) * dtype.itemsize <= archive.getinfo(f"{name}.npy").file_size
        told = (layout.shape, layout.dtype, len(layout.axes))
        if not (is_held and (shape, dtype.name, len(shape)) == told):
            raise ValueError(f"its array {name} is not as the log describes it")
        stream.seek(0)
        return np.lib.format.read_array(stream)
