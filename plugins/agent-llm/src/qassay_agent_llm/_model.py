"""Calls to the model, within the trial's time and money."""

import time

import attrs

from qassay import MissingError, Usage
from qassay_agent_llm._limits import Clock, Ended
from qassay_agent_llm._settings import Settings
from qassay_agent_llm._transcript import Transcript
from qassay_kit_llm import Client, Prompt, Reply

_LEAST_REPLY_TOKENS = 1000
_LONG_WAIT_S = 60


class Model:
    def __init__(
        self, settings: Settings, max_dollars: float | None, clock: Clock, transcript: Transcript
    ) -> None:
        self._max_dollars = max_dollars
        self._clock = clock
        self._transcript = transcript
        self._failing_since_s: float | None = None
        self._client = Client(
            settings.api,
            settings.base_url,
            settings.client_options,
            sleep=self._sleep,
            notify=transcript.add,
        )
        self.id = self._client.model_id(settings.model)
        self.usage = Usage()
        if self._client.price(self.id) is None:
            if max_dollars is not None:
                raise MissingError(
                    f"There is a limit in dollars, but the price of {self.id} is not known.",
                    "Give the option `price: {input: ..., output: ...}`, per million tokens.",
                )
            transcript.add(f"The price of {self.id} is not known, so its dollars are not counted.")

    def ask(self, wanted: Prompt) -> Reply:
        """Raises `InputError` if the provider finds fault with the request."""
        self._clock.check()
        prompt = self._affordable(wanted)
        self._failing_since_s = None
        try:
            reply = self._client.ask(prompt)
        except MissingError as error:
            raise Ended("lost its model", outage=str(error)) from None
        except Ended:
            self._blame_a_long_wait()
            raise
        self.usage += reply.usage
        used = reply.usage
        cost = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out, ${used.dollars:.4f}"
        stop = "" if reply.stop == "finished" else f": {reply.stop} {reply.detail}"
        self._transcript.add(f"model ({cost}){stop}", reply.text)
        if reply.stop == "cut_off" and prompt.max_tokens < wanted.max_tokens:
            raise Ended("reached the limit in dollars", out_of_money=True)
        return reply

    def _affordable(self, prompt: Prompt) -> Prompt:
        """With a reply so short that even its worst cost keeps within the limit."""
        if self._max_dollars is None:
            return prompt
        while self.usage.dollars + self._client.most_dollars(prompt) > self._max_dollars:
            if prompt.max_tokens < 2 * _LEAST_REPLY_TOKENS:
                raise Ended("reached the limit in dollars", out_of_money=True)
            prompt = attrs.evolve(prompt, max_tokens=prompt.max_tokens // 2)
        return prompt

    def _sleep(self, seconds: float) -> None:
        """The client sleeps for 0 while a model writes, and for longer only after a fault."""
        if seconds and self._failing_since_s is None:
            self._failing_since_s = self._clock.used_s
        time.sleep(min(seconds, self._clock.check()))
        self._clock.check()

    def _blame_a_long_wait(self) -> None:
        if self._failing_since_s is not None:
            lost_s = self._clock.used_s - self._failing_since_s
            if lost_s > min(_LONG_WAIT_S, self._clock.limit_s / 10):
                outage = f"The provider was busy or down for the trial's last {lost_s:.0f} s."
                raise Ended("lost its model", outage=outage)
