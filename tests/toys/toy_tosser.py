"""An agent for the toy coin, which can be told to cost money, to dawdle or to meet an outage."""

import time
from pathlib import Path

import attrs

import qassay
from qassay_lab_client import connect


@attrs.frozen(kw_only=True)
class Tosser:
    shots: int = 20_000
    dollars: float = 0.0
    wait_s: float = 0.0
    outage_file: str = ""

    def work(self, assignment):
        if self.outage_file and Path(self.outage_file).exists():
            return qassay.AgentReport(ending="stopped", outage="the provider is overloaded")
        if assignment.max_dollars is not None and assignment.max_dollars < self.dollars:
            usage = qassay.Usage(dollars=assignment.max_dollars)
            return qassay.AgentReport(ending="stopped", usage=usage, out_of_money=True)
        lab = connect(url=assignment.url, token=assignment.token)
        seen = {"text": lab.task()["text"], "notebook": lab.notebook(), "budget": lab.budget()}
        (assignment.work_folder / "seen.json").write_text(qassay.to_json(seen))
        time.sleep(self.wait_s)
        lab.answer({"value": lab.run("toss", shots=self.shots)["heads"].mean()})
        return qassay.AgentReport(ending="finished", usage=qassay.Usage(dollars=self.dollars))


@qassay.hookimpl
def qassay_agent(options):
    return qassay.parse(Tosser, options)
