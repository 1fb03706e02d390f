"""Find a five-qubit W state with fewer CX gates than the textbook cascade."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("w-state.discovery.yaml"))
