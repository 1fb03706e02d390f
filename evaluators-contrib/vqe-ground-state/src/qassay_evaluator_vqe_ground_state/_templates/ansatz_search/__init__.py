"""Reach a ground energy with few two-qubit gates, for any Hamiltonian and with no key."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("ansatz-search.discovery.yaml"))
