"""Which agent harnesses are installed. None is run."""

from qassay import Check, MissingError, hookimpl
from qassay_agent_cli._programs import PROGRAMS, find


@hookimpl
def qassay_diagnostic() -> list[Check]:
    checks = []
    for agent in PROGRAMS:
        try:
            checks.append(Check(agent, "passed", str(find(agent).file)))
        except MissingError as error:
            checks.append(Check(agent, "warning", f"{error.cause} {error.remedy}"))
    return checks
