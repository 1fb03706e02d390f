"""The states that a circuit may be asked to prepare."""

from typing import Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import DataFile, Invalid, setting, within
from qassay_evaluator_state_synthesis._vector import read_amplitudes

DEFAULT_QUBITS = 5


@attrs.frozen(kw_only=True)
class Target:
    """The rest of the evaluator knows a target only by `width`, `title` and `amplitudes`."""

    kind: Literal["w", "ghz", "dicke", "haar", "vector"] = setting(
        "The family of states, or `vector` for your own.", default="w"
    )
    n_qubits: int | None = setting(
        f"The number of qubits. By default {DEFAULT_QUBITS}, or as many as the file has.",
        default=None,
        min=2,
        max=12,
    )
    k: int | None = setting(
        "For a Dicke state, the number of ones. By default, n_qubits // 2.",
        default=None,
        min=0,
        max=12,
    )
    seed: int = setting("Which Haar-random state.", default=0, min=0)
    file: DataFile | None = setting(
        "For `vector`, a .npy file of 2ⁿ amplitudes. Qubit 0 is the least significant bit.",
        default=None,
    )

    def __attrs_post_init__(self) -> None:
        if self.kind == "vector" and self.file is None:
            raise Invalid("is required when kind is vector; allowed: a .npy file's name", "file")
        if self.kind != "vector" and self.file is not None:
            problem = f"is read only for vector; write {{kind: vector, file: {self.file.name}}}"
            raise Invalid(problem, "file")
        if self.file is not None:
            self._take_size_from(self.file)
        # A stored config says how many qubits ran.
        object.__setattr__(self, "n_qubits", self.width)
        if self.kind == "dicke" and self._ones > self.width:
            raise Invalid(f"{self.k} is out of range; allowed: from 0 to {self.width}", "k")

    @property
    def width(self) -> int:
        """`n_qubits`, with its default."""
        return self.n_qubits or DEFAULT_QUBITS

    @property
    def title(self) -> str:
        return {
            "w": f"the W state of {self.width} qubits",
            "ghz": f"the GHZ state of {self.width} qubits",
            "dicke": f"the Dicke state of {self.width} qubits with {self._ones} ones",
            "haar": f"a Haar-random state of {self.width} qubits",
            "vector": f"a given state of {self.width} qubits",
        }[self.kind]

    def amplitudes(self) -> NDArray[np.complex128]:
        """With norm 1. Qubit 0 is the least significant bit of the index."""
        if self.file is not None:
            return read_amplitudes(self.file)
        size = 2**self.width
        if self.kind == "haar":
            real, imaginary = np.random.default_rng(self.seed).normal(size=(2, size))
            state = real + 1j * imaginary
        else:
            allowed = {"w": [1], "ghz": [0, self.width], "dicke": [self._ones]}[self.kind]
            state = np.array([index.bit_count() in allowed for index in range(size)], complex)
        return np.asarray(state / np.linalg.norm(state), np.complex128)

    @property
    def _ones(self) -> int:
        return self.width // 2 if self.k is None else self.k

    def _take_size_from(self, file: DataFile) -> None:
        with within("file"):
            found = len(read_amplitudes(file)).bit_length() - 1
        if self.n_qubits not in (None, found):
            raise Invalid(f"got {self.n_qubits}, but {file.name} has {found} qubits", "n_qubits")
        object.__setattr__(self, "n_qubits", found)
