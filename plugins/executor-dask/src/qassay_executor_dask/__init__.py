"""Runs campaigns, certification and searches on a Dask cluster."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

import qassay


@qassay.hookimpl
def qassay_executor(workers: int, options: Mapping[str, Any], cpu_bound: bool) -> Executor:
    from qassay_executor_dask._executor import DaskExecutor, Options

    with qassay.within("executor option"):
        return DaskExecutor(qassay.parse(Options, options), workers, cpu_bound)
