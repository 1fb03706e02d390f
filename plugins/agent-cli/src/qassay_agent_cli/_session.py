"""A program's run with a model: the gateway opens, the program works, and the report is made."""

from collections.abc import Callable

import attrs

from qassay import AgentReport, Assignment, MissingError
from qassay_agent_cli._gateway.ledger import Ledger
from qassay_agent_cli._gateway.server import Gateway
from qassay_agent_cli._gateway.upstream import Upstream
from qassay_agent_cli._options import Options
from qassay_kit_agents import Endpoint, Program, run

_PROMPT = """\
You are working alone in a quantum laboratory, which you reach through the tools of the MCP server \
`lab`. Call `get_task` first: it gives the goal, the budget, the evidence required and the form of \
the answer. Give your answer with `submit_final_answer`; the last one accepted counts. Nobody will \
reply to a question, and you have {minutes:g} minutes.

The current folder is yours, and large results arrive in it as files. `python` has the usual \
science packages, and `qassay_lab_client.connect()` reaches the same lab from a script.
"""


def prompt(assignment: Assignment) -> str:
    return _PROMPT.format(minutes=assignment.time_limit_s / 60)


def with_model(
    assignment: Assignment,
    upstream: Upstream,
    options: Options,
    program_for: Callable[[Gateway], Program],
) -> tuple[AgentReport, bool]:
    """The report, and whether the model ever answered."""
    if assignment.max_dollars is not None and upstream.price is None:
        raise MissingError(
            f"There is a limit in dollars, but the price of {upstream.model} is not known.",
            "Give the agent the option `price: {input: ..., output: ...}`, per million tokens.",
        )
    ledger = Ledger(upstream, assignment.max_dollars, 60 * options.outage_minutes)
    gateway = Gateway(ledger, limited=assignment.network == "limited")
    with gateway.serving():
        program = program_for(gateway)
        endpoints = (*program.endpoints, Endpoint.parse(gateway.url))
        ending = run(assignment, attrs.evolve(program, endpoints=endpoints), stop=ledger.stop)
    report = attrs.evolve(
        ending.report(),
        model=upstream.model,
        usage=ledger.usage,
        outage=ledger.outage(),
        out_of_money=ledger.out_of_money,
    )
    if report.outage:
        report = attrs.evolve(report, ending="lost its model")
    elif report.out_of_money:
        report = attrs.evolve(report, ending="reached the limit in dollars")
    return report, bool(ledger.answered)
