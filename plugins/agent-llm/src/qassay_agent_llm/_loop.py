"""Ask the model, use the tools that it calls, and ask again."""

from typing import NoReturn

import attrs

from qassay import InputError
from qassay_agent_llm._conversation import Conversation
from qassay_agent_llm._limits import Clock, Ended
from qassay_agent_llm._model import Model
from qassay_agent_llm._settings import Settings
from qassay_agent_llm._tools import Tools
from qassay_agent_llm._transcript import Transcript, shown
from qassay_kit_llm import Message, Prompt, Reply, ToolCall, ToolResult

MOST_REMINDERS = 2
MOST_FAILED_TURNS = 25
_NO_ANSWER = (
    "You have not had an answer accepted by the tool submit_final_answer, and nobody reads your "
    "text. Unless a script of yours submitted one, carry on by calling tools."
)
_CUT_OFF = "Your reply was cut off, and no tool was called. Carry on, in shorter steps."


@attrs.define
class Loop:
    settings: Settings
    model: Model
    tools: Tools
    conversation: Conversation
    system: str
    clock: Clock
    transcript: Transcript
    _reminders: int = 0
    _failed_turns: int = 0
    _warned: bool = False

    def run(self) -> NoReturn:
        """Until something raises `Ended`."""
        for _ in range(self.settings.max_calls):
            reply = self._ask()
            response = self._use_tools(reply) if reply.calls else self._remind(reply)
            if response.text:
                self.transcript.add("prompt", response.text)
            self.conversation.add(reply.message, response)
            if self._is_full(reply, response):
                self._cut_down()
        raise Ended("reached max_calls")

    def _ask(self) -> Reply:
        while True:
            try:
                reply = self.model.ask(self._prompt())
            except InputError as error:
                # The model's own turns may be at fault, so try once without them.
                if len(self.conversation.turns) == 1:
                    raise Ended("lost its model", outage=str(error)) from None
                self.transcript.add(str(error))
                self._cut_down()
                continue
            if reply.stop != "too_long":
                return reply
            if not self._cut_down():
                remedy = "Name a model with a larger window, or lower max_tokens."
                outage = "" if self.model.usage.calls else f"{reply.detail} {remedy}"
                raise Ended("could not fit the task in its context window", outage=outage)

    def _prompt(self) -> Prompt:
        return Prompt(
            model=self.model.id,
            system=self.system,
            messages=self.conversation.turns,
            tools=self.tools.offered,
            thinking=self.settings.api == "anthropic",
            effort=self.settings.effort,
            max_tokens=self.settings.reply_tokens,
            cache=True,
        )

    def _use_tools(self, reply: Reply) -> Message:
        results = tuple(map(self._use, reply.calls))
        self._reminders = 0
        self._failed_turns = self._failed_turns + 1 if all(r.failed for r in results) else 0
        if self._failed_turns >= MOST_FAILED_TURNS:
            raise Ended(f"failed with every tool for {MOST_FAILED_TURNS} turns")
        left_s = self.clock.check()
        if self._warned or left_s > self.clock.limit_s / 10:
            return Message("user", results=results)
        self._warned = True
        warning = f"{left_s / 60:.1f} minutes are left. Submit your best answer before then."
        return Message("user", warning, results=results)

    def _use(self, call: ToolCall) -> ToolResult:
        self.transcript.add(f"call {call.name}", shown(call))
        result = self.tools.use(call)
        self.transcript.add("error" if result.failed else "result", result.text)
        return result

    def _remind(self, reply: Reply) -> Message:
        cut_off = reply.stop == "cut_off"
        if reply.stop == "refused":
            raise Ended("refused to go on")
        if self._reminders >= MOST_REMINDERS or (self.tools.answered and not cut_off):
            raise Ended("kept running past max_tokens" if cut_off else "finished")
        self._reminders += 1
        return Message("user", _CUT_OFF if cut_off else _NO_ANSWER)

    def _is_full(self, reply: Reply, response: Message) -> bool:
        """Some servers never refuse a long prompt, but drop its start or stop the reply short."""
        if reply.stop == "cut_off" and reply.usage.output_tokens < self.settings.reply_tokens:
            return True
        # Digits take about two characters a token, and are most of what tools return.
        added_tokens = sum(len(result.text) for result in response.results) // 2
        return reply.usage.input_tokens + added_tokens > self.settings.context_tokens

    def _cut_down(self) -> bool:
        if done := self.conversation.cut_down():
            self.transcript.add("The conversation was cut down to the task and its last steps.")
        return done
