"""Look for an ansatz that stays trainable to 64 qubits yet is costly to simulate."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("frontier.discovery.yaml"))
