"""A search's progress on stderr."""

from pathlib import Path

from qassay import hookimpl
from qassay.terminal import ProgressBar
from qassay_discovery._events import Audited, Confirming, Notice, Progress
from qassay_discovery._records import Run


class ProgressDisplay(ProgressBar):
    def __init__(self) -> None:
        super().__init__()
        self.directory: Path | None = None
        self._champion: str | None = None

    @hookimpl
    def qassay_event(self, event: object) -> None:
        match event:
            case Progress(directory, run):
                if self.directory is None:
                    self.directory = directory
                    self.line(f"Searching in {directory}")
                self._show(run)
            case Audited(candidate) if candidate.audit and candidate.audit.verdict == "exploit":
                failed = (c.name for c in candidate.audit.checks if c.status == "failed")
                self.line(f"Exploit: {candidate.id} fails {', '.join(failed)}")
            case Notice(text):
                self.line(f"Notice: {text}")
            case Confirming(champion, seeds):
                self.line(f"Confirming {champion} on {seeds} fresh seeds")
                self.advance(None, "confirming")

    def _show(self, run: Run) -> None:
        generations, most = (
            run.config["search"]["generations"],
            run.config["budget"]["max_evaluations"],
        )
        place = f"generation {max(run.generation, 0)}, {run.evaluations:,} of {most:,} evaluations"
        done = max(run.generation / generations, run.evaluations / most)
        if run.champion and run.champion.id != self._champion:
            self._champion = run.champion.id
            best = run.champion.evaluation
            figures = ", ".join(f"{name} {value:.4g}" for name, value in best.descriptors.items())
            self.line(f"{place}: best {run.champion.id}, fitness {best.fitness:.6g} ({figures})")
        self.advance(done, place)
