"""The ways in which kernels are compiled, and the types of their arrays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

plain = cast(Callable[[int], int], np.int64)
"""Wraps a literal argument, for which numba would otherwise compile its own copy of the callee."""

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Callable from Python and from compiled code, and cached on disk. It may not allocate."""
    return _compiled(function, cache=True, _nrt=False)


def allocating_kernel(function: F) -> F:
    """As `kernel`, at the price of counting references to every array that it touches."""
    return _compiled(function, cache=True, _nrt=True)


def inner(function: F) -> F:
    """Callable only from compiled code. Having no wrapper for Python, it compiles sooner."""
    return _compiled(function, no_cpython_wrapper=True, _nrt=False)


def inlined(function: F) -> F:
    """As `inner`, and copied into each caller so that what is known there can simplify it."""
    return _compiled(function, no_cpython_wrapper=True, _nrt=False, forceinline=True)


def _compiled(function: F, cache: bool = False, **options: bool) -> F:
    compiled = numba.njit(**_OPTIONS, **options)(function)
    if cache:
        with suppress(RuntimeError):  # nowhere to write: it is compiled in each process
            compiled.enable_caching()
    return cast(F, compiled)
