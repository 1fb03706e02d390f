"""Find a cheap, exact circuit for any state, with no key."""

from pathlib import Path

from qassay import Template, hookimpl


@hookimpl
def qassay_template() -> Template:
    return Template(Path(__file__).with_name("state-search.discovery.yaml"))
