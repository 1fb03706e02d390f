"""The turns that the model is sent, kept within its context window."""

from qassay_agent_llm._transcript import shown
from qassay_kit_llm import Message

_RESUMED = """

# Your work so far

The conversation was cut down to the end of its record, below. Your files, the lab notebook, \
finished jobs and any accepted answer are intact. Carry on from here.

"""
_STEP_CHARACTERS = 2000


class Conversation:
    def __init__(self, task: str) -> None:
        self._task = task
        self.turns: tuple[Message, ...] = (Message("user", task),)
        self._record: list[str] = []
        self._characters = 0
        """Of all that is sent beyond the task."""

    def add(self, said: Message, response: Message) -> None:
        self.turns += (said, response)
        steps = [f"You wrote: {said.text}"] if said.text else []
        for call, result in zip(said.calls, response.results, strict=True):
            steps += [f"You called {call.name}: {shown(call)}", f"It gave: {result.text}"]
        steps += [response.text] if response.text else []
        sendable = [step.encode(errors="replace").decode() for step in steps]
        self._characters += sum(map(len, steps))
        self._record += map(_clipped, sendable)
        if sendable != steps:  # JSON can bring half of a surrogate pair, which cannot be sent back
            self.cut_down()

    def cut_down(self) -> bool:
        """Begin again with a third as much, as plain text. False if only the task was left.

        Providers check earlier calls and thinking against what they sent, so no turn is edited.
        """
        if not self._characters:
            return False
        record = "\n\n".join(self._record)
        recent = record[max(0, len(record) - self._characters // 3) :]
        self._record, self._characters = [recent], len(recent)
        self.turns = (Message("user", self._task + _RESUMED + recent),)
        return True


def _clipped(step: str) -> str:
    if len(step) <= _STEP_CHARACTERS:
        return step
    half = _STEP_CHARACTERS // 2
    return f"{step[:half]} [{len(step) - 2 * half:,} characters left out] {step[-half:]}"
