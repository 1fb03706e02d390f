"""A user's own amplitudes, from a .npy file."""

import io
import math
import tokenize

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from qassay import DataFile, Invalid

NORM_TOLERANCE = 1e-3
"""Amplitudes that were rounded to three decimals, such as 0.577, come within this."""
_SIZES = [2**n_qubits for n_qubits in range(2, 13)]


def read_amplitudes(file: DataFile) -> NDArray[np.complex128]:
    """The array, flattened and with norm 1."""
    try:
        _check_header(file)
        array = npy.read_array(io.BytesIO(file.content), allow_pickle=False)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        problem = f"{file.name} is not an array as numpy.save writes it ({error!s:.100})"
        raise Invalid(problem) from None
    state = array.astype(np.complex128).ravel()
    norm = math.hypot(*state.real, *state.imag)
    if not abs(norm - 1) <= NORM_TOLERANCE:
        raise Invalid(
            f"the amplitudes in {file.name} have norm {norm:.6g}; "
            f"allowed: 1, to within {NORM_TOLERANCE:g}. Save state / numpy.linalg.norm(state)"
        )
    return state / norm


def _check_header(file: DataFile) -> None:
    """NumPy allocates whatever a header claims, before it looks at the data."""
    stream = io.BytesIO(file.content)
    first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.kind not in "iufc":
        raise Invalid(f"{file.name} holds {dtype.name} values; allowed: real or complex numbers")
    if math.prod(shape) not in _SIZES:
        raise Invalid(
            f"{file.name} has shape {shape!s:.60}; allowed: 2ⁿ amplitudes, for 2 to 12 qubits"
        )
