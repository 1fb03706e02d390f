"""A small loop over the lab's tools and Python, for Anthropic and OpenAI-compatible models."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from qassay import Agent, AgentReport, Assignment, hookimpl, parse
from qassay_agent_llm._conversation import Conversation
from qassay_agent_llm._limits import Clock, Ended
from qassay_agent_llm._loop import Loop
from qassay_agent_llm._model import Model
from qassay_agent_llm._settings import Settings
from qassay_agent_llm._tools import Tools
from qassay_agent_llm._transcript import Transcript
from qassay_kit_agents import Program
from qassay_kit_llm import Client
from qassay_lab_client import connect


@attrs.frozen
class LlmAgent:
    settings: Settings

    def work(self, assignment: Assignment) -> AgentReport:
        clock = Clock(assignment.time_limit_s)
        transcript = Transcript(assignment.transcript, clock)
        model = Model(self.settings, assignment.max_dollars, clock, transcript)
        lab = connect(url=assignment.url, token=assignment.token)
        tools = Tools(assignment, self.settings, lab, clock)
        confinement = tools.probe()
        template = Path(__file__).with_name("system.md").read_text(encoding="utf-8")
        system = template.format(minutes=assignment.time_limit_s / 60)
        task = lab.task()["text"]  # which has the trial's conditions
        transcript.add(f"system, for {model.id}", system)
        transcript.add("prompt", task)
        try:
            Loop(self.settings, model, tools, Conversation(task), system, clock, transcript).run()
        except Ended as end:
            used = model.usage
            tokens = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out"
            cost = f"{used.calls} calls, {tokens}, ${used.dollars:.4f}"
            transcript.add(f"{end.ending} ({cost})", end.outage)
            return AgentReport(
                ending=end.ending,
                isolation=confinement.isolation,
                network=confinement.network,
                model=model.id,
                usage=used,
                outage=end.outage,
                out_of_money=end.out_of_money,
            )


@hookimpl
def qassay_agent(options: Mapping[str, Any]) -> Agent:
    settings = parse(Settings, options)
    # These raise for a missing key or package, before any trial is opened.
    Client(settings.api, settings.base_url).model_id(settings.model)
    Program(command=(), packages=settings.packages)
    return LlmAgent(settings)
