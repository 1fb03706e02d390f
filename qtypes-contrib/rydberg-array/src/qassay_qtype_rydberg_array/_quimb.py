"""quimb, imported without compiling anything, and a way to split that does not use numba."""

import importlib
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Complex = NDArray[np.complex128]
METHOD = "qassay:density"


def _import_tensor() -> Any:
    """Some kernels of `quimb.tensor` list their signatures, so numba compiles them on import.

    That takes over ten seconds on a fresh machine, and we call none of them. Without the lists they
    compile on first use, as quimb's other kernels do, so its other users lose nothing.
    """
    try:
        core: Any = importlib.import_module("quimb.core")
    except RuntimeError:  # numba has nowhere to write its cache
        os.environ["QUIMB_NUMBA_CACHE"] = "off"
        core = importlib.import_module("quimb.core")
    eager = core.njit

    def on_first_use(*arguments: Any, **options: Any) -> Any:
        return eager(*filter(callable, arguments), **options)

    core.njit = on_first_use
    try:
        return importlib.import_module("quimb.tensor")
    finally:
        core.njit = eager


tensor = _import_tensor()


@tensor.decomp.register_split_driver(METHOD, default_absorb="right")  # type: ignore[untyped-decorator]
def _split(matrix: Complex, max_bond: int, cutoff: float) -> tuple[Complex, None, Complex]:
    """Keep the leading eigenvectors of the rows' density matrix, which is small for a wide matrix.

    It drops a weight of at most `cutoff`, unless `max_bond` forces more. It does not renormalise.
    """
    weights, vectors = np.linalg.eigh(matrix @ matrix.conj().T)
    needed = int(np.count_nonzero(np.cumsum(weights) > cutoff * weights.sum()))
    left = vectors[:, -min(needed, max_bond) :]
    return left, None, left.conj().T @ matrix
