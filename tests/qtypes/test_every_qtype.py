"""What holds of all our qtypes: the names that they promise, and how they read short texts."""

import functools
import importlib
import typing

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qassay

OURS = [one.name for one in qassay.installed("qtypes") if one.distribution.startswith("qassay-")]


def config_classes(hint):
    found = {hint} if isinstance(hint, type) and attrs.has(hint) else set()
    inner = typing.get_type_hints(hint).values() if found else typing.get_args(hint)
    return found.union(*map(config_classes, inner))


@pytest.mark.parametrize("name", OURS)
def test_it_exports_the_classes_that_its_actions_are_made_of_and_no_more(name):
    module = importlib.import_module(f"qassay_qtype_{name.replace('-', '_')}.actions")
    needed = set().union(*map(config_classes, qassay.load("qtypes", name).actions.values()))
    assert {getattr(module, export) for export in module.__all__} == needed


def probe(state, observable):
    return {"probes": [{"state": state, "time_us": 1, "observable": observable}]}


def cycles(prepare, measure):
    return {"circuits": [{"prepare": prepare, "layers": [], "measure": measure}], "shots": 2}


def evolve(measure):
    return {"prepare": [], "times_ns": [1], "measure": measure, "shots": 2}


def quench(prepare, axes):
    return {"prepare": prepare, "time_ms": 0, "settings": [{"axes": axes}], "shots": 2}


def bases(basis):
    return {"bases": [basis], "shots": 2}


def distil(axis):
    block = {"d_x": 3, "d_z": [3, 3], "rotations": [{"axis": axis, "start": 0, "d_m": 3}]}
    return {"levels": [block], "shots": 2}


def pairs(made, read):
    steps = [{"kind": "generate", "pair": made, "link": 0}, {"kind": "measure", "pair": read}]
    return {"steps": steps, "shots": 2}


JOBS = {
    "bose-hubbard": (evolve, "NNXYNN"),
    "cycle-processor": (cycles, "01+-rl00", "ZZXXYYZZ"),
    "dissipative-array": (bases, "ZXYZ"),
    "hidden-hamiltonian": (probe, "01+-rl0000", "X0 Y9"),
    "hidden-lindbladian": (probe, "1+-rl", "X0 Y4"),
    "ion-randomized": (quench, "0101010101", "XYZXYZXYZX"),
    "magic-factory": (distil, "ZZ"),
    "molecular-state": (bases, "XYZ" * 4 + "ZZ"),
    "repeater-array": (pairs, "a", "a"),
}
"""For each qtype of one action: how to write a job, and good texts for it."""
# Some of these change length or become ASCII with their case, and some are digits only to Unicode.
SCRAPS = st.text("XYZINxyzinrlRL0149+- \t\n\0\ufeffßıİſ²٣−", max_size=2)


@functools.cache
def bench(name):
    qtype = qassay.load("qtypes", name)
    return qtype, qtype.device_type()


def run(name, texts):
    qtype, device = bench(name)
    (action_type,) = qtype.actions.values()
    action = qassay.parse(action_type, JOBS[name][0](*texts))
    qtype.cost(qtype.spec(device), action)
    record = qtype.simulate(device, action, 0.0, np.random.default_rng(0))
    return {key: array.tolist() for key, array in record.arrays.items()}


@pytest.mark.parametrize("name", JOBS)
def test_letter_case_does_not_change_the_record(name):
    texts = JOBS[name][1:]
    assert run(name, [text.swapcase() for text in texts]) == run(name, texts)


@pytest.mark.parametrize("name", JOBS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_mistyped_text_gives_a_record_or_names_its_field(name, data):
    texts = list(JOBS[name][1:])
    which = data.draw(st.integers(0, len(texts) - 1))
    start = data.draw(st.integers(0, len(texts[which])))
    end = start + data.draw(st.integers(0, 2))
    texts[which] = texts[which][:start] + data.draw(SCRAPS) + texts[which][end:]
    try:
        found = run(name, texts)
    except qassay.Invalid as error:
        found = error.path
    assert found
