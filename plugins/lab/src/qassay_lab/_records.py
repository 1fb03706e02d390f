"""Records on disk, beside the log and named by their digest."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path

import attrs
import numpy as np

import qassay
from qassay import Record


@attrs.frozen
class Layout:
    shape: tuple[int, ...]
    dtype: str
    axes: tuple[str, ...]


@attrs.frozen
class StoredRecord:
    """What the log says of a record."""

    sha256: str
    arrays: Mapping[str, Layout]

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
        buffer = io.BytesIO()
        np.savez(buffer, **record.arrays)  # type: ignore[arg-type]
        data = buffer.getvalue()
        stored = cls(qassay.digest(data), layouts)
        stored.file(folder).parent.mkdir(exist_ok=True)
        qassay.write_atomically(stored.file(folder), data)
        return stored

    def file(self, folder: Path) -> Path:
        return folder / "records" / f"{self.sha256}.npz"

    def is_intact(self, folder: Path) -> bool:
        if not (self.sha256.isalnum() and self.file(folder).is_file()):
            return False
        with self.file(folder).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256

    def load(self, folder: Path) -> Record:
        with np.load(self.file(folder)) as arrays:
            return Record(dict(arrays), {name: about.axes for name, about in self.arrays.items()})
