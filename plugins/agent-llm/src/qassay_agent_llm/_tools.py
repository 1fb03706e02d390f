"""The lab's tools, as its MCP door lists them, and a confined Python."""

import io
import json

import attrs

import qassay
from qassay import Assignment, setting
from qassay_agent_llm._limits import Clock
from qassay_agent_llm._settings import Settings
from qassay_agent_llm._transcript import keys
from qassay_kit_agents import Ending, Program, run
from qassay_kit_llm import Tool, ToolCall, ToolResult
from qassay_lab_client import Lab, LabError, Refused

_ABOUT_PYTHON = """\
Run a Python script in your folder, and get what it prints. Files last between scripts, \
but variables do not. A script may take {minutes:g} minutes. NumPy and the usual science packages \
can be imported. `lab = qassay_lab_client.connect()` reaches this lab: `lab.run(action, \
**arguments)` calls run_<action> and waits, and `lab.result(job)` fetches an earlier job. Both \
return a record, whose `record.job` is its id and `record[name]` an array."""


@attrs.frozen(kw_only=True)
class Script:
    code: str = setting("The whole script.")


class Tools:
    def __init__(self, assignment: Assignment, settings: Settings, lab: Lab, clock: Clock) -> None:
        self._assignment = assignment
        self._settings = settings
        self._lab = lab
        self._clock = clock
        about = _ABOUT_PYTHON.format(minutes=settings.python_minutes)
        self.offered = (
            *(Tool(each["name"], each["description"], each["inputSchema"]) for each in lab.tools()),
            Tool("python", about, qassay.json_schema(Script)),
        )
        self.answered = False

    def probe(self) -> Ending:
        """How scripts are confined, which is known even if the model never runs one."""
        return run(self._assignment, Program(command=["true"]), output=io.BytesIO())

    def use(self, call: ToolCall) -> ToolResult:
        """A mistake of the model's is a failed result, which it can read and mend."""
        left_s = self._clock.check()
        try:
            if call.arguments is None:
                raise Refused("The arguments must be one JSON object, with only finite numbers.")
            if call.name == "python":
                return self._python(call.id, qassay.parse(Script, call.arguments), left_s)
            reply = self._lab.relay(call.name, dict(call.arguments), timeout_s=left_s)
        except (Refused, qassay.Invalid) as refusal:
            return ToolResult(call.id, str(refusal)[:2000], failed=True)
        except LabError:
            self._clock.check()
            raise
        self.answered |= call.name == "submit_final_answer"
        return ToolResult(call.id, json.dumps(reply))  # which the lab keeps within 32 KiB

    def _python(self, call_id: str, script: Script, left_s: float) -> ToolResult:
        program = Program(
            command=["python", "-"],
            stdin=script.code.encode(),
            packages=self._settings.packages,
            secrets=keys(),
            max_output_bytes=self._settings.python_output_bytes,
        )
        limit_s = min(left_s, 60 * self._settings.python_minutes)
        output = io.BytesIO()
        ending = run(attrs.evolve(self._assignment, time_limit_s=limit_s), program, output=output)
        text = output.getvalue().decode(errors="replace").rstrip() or "(It printed nothing.)"
        if ending.code is None:
            text += f"\n(It was stopped after {limit_s:.4g} s.)"
        elif ending.code:
            text += f"\n(It exited with code {ending.code}.)"
        return ToolResult(call_id, text, failed=ending.code != 0)
