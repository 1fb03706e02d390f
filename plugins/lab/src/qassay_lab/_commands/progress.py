"""Shows the progress of a certification or a campaign."""

from qassay import hookimpl
from qassay.terminal import ProgressBar
from qassay_lab._events import Progress


class ProgressDisplay(ProgressBar):
    @hookimpl
    def qassay_event(self, event: object) -> None:
        if isinstance(event, Progress):
            self.line(f"[{event.done}/{event.total}] {event.text}")
            self.advance(event.done / max(event.total, 1), f"{event.done} of {event.total}")
