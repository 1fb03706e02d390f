"""Find a better ansatz for the six-qubit transverse-field Ising chain."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("tfim-ansatz.discovery.yaml"))
