"""Find a schedule for the repetition code's checks with a lower logical error."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("repetition-code.discovery.yaml"))
