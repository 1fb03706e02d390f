"""Inputs that are fixed at the start, in a way that the agent can check at the end."""

from collections.abc import Sequence
from typing import Any

import attrs

import qassay
from qassay import Instance, Streams

COMMITMENT = "held_out_sha256"


def hold_out(instance: Instance, inputs: Sequence[Any], streams: Streams) -> Instance:
    """The instance, with `inputs` among what is withheld and their hash among what is given."""
    # Without the salt, inputs from a small set could be found from their hash.
    hidden = {"inputs": qassay.to_plain(inputs), "salt": streams.branch("salt").secret}
    return attrs.evolve(
        instance,
        withheld={**instance.withheld, **hidden},
        given={**instance.given, COMMITMENT: qassay.digest(hidden)},
    )


def revealed(instance: Instance) -> dict[str, Any]:
    hidden = {key: instance.withheld[key] for key in ("inputs", "salt")}
    if qassay.digest(hidden) != instance.given[COMMITMENT]:
        raise ValueError("the held-out inputs are not those that were committed to")
    return hidden
