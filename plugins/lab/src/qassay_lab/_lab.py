"""The one surface behind every door. It owns validation, the budget and the log."""

import functools
import inspect
import threading
from collections import Counter
from collections.abc import Mapping
from typing import Any

import qassay
from qassay import AgentReport, Evidence, Invalid, Record, Rejected, Verifier, VerifierTool
from qassay_lab._answer_file import read_answer
from qassay_lab._briefing import Briefing
from qassay_lab._delivery import WORK_FOLDER, fitted, record_reply
from qassay_lab._entries import Kind
from qassay_lab._experiments import Experiments
from qassay_lab._grading import admission
from qassay_lab._jobs import Jobs
from qassay_lab._live_grading import LiveGrading
from qassay_lab._log import AGENTS_JOB, MAX_ENTRY_BYTES
from qassay_lab._opening import Opening
from qassay_lab._records import StoredRecord
from qassay_lab._tools import NewNote, Nothing, Refused, Tool, WhichJob, submission_of

SUBMIT = "submit_final_answer"
MAX_ENTRIES = 1000
"""Of each kind that costs an agent nothing: notes, answers, refusals and faults."""
MAX_BYTES_OF_ANSWERS = 256 * 2**20
FAULT = "The lab itself failed. This trial will not be counted against you."
BEFORE_RESTART = "These are paid for. Read one by its id, or repeat its request, once, at no cost."


class LabServer:
    """A `Lab`, and the means to end it."""

    def __init__(self, opening: Opening) -> None:
        setup, history = opening.setup, opening.history
        self._setup = setup
        self._folder = opening.folder
        self._log = opening.log
        self._verifier = opening.verifier
        self._budget = opening.budget
        self._spec = setup.spec
        self._live = opening.backend is not None and opening.backend.live
        self._notes = [event.text for event in history.events if event.kind == "note"]
        used = {event.text for event in history.events if event.kind == "tool"}
        self._extra_tools = self._verifier.tools if self._verifier else ()
        self._tools_used = [tool for tool in self._extra_tools if tool.name in used]
        self._entries = Counter(event.kind for event in history.events)
        self._entries["fault"] = 0
        self._unlogged_faults: list[str] = []
        self._resumable = opening.resumable
        self._answer = history.answer
        self._answer_bytes = 0
        self._lock = threading.RLock()
        self._agent_had_left = history.report is not None
        self._open = not self._agent_had_left
        self._logging = True  # outlasts `_open` while the last job finishes
        self._experiments: Experiments | None = None
        self.tools: Mapping[str, Tool] = self._make_tools()
        if setup.qtype and opening.backend:
            jobs = Jobs(self._folder, self._log, opening.backend, self.fault)
            self._experiments = Experiments(
                setup.qtype, self._spec, opening.backend, self._budget, jobs, self._log
            )
            self._experiments.restore(history)
        self._live_grading = None
        if self._live and self._verifier:
            self._live_grading = LiveGrading(
                self._verifier, self._device, setup.streams, opening.recorded_checks
            )

    def call(self, name: str, arguments: object = None) -> dict[str, Any]:
        try:
            self._require_open()
            if name not in self.tools:
                hint = qassay.did_you_mean(name, self.tools) or f"Tools: {', '.join(self.tools)}."
                raise Refused(f"There is no tool {name[:100]!a}. {hint}")
            tool = self.tools[name]
            parsed: Any = qassay.parse(tool.arguments, {} if arguments is None else arguments)
            return fitted(self._folder, name, tool.act(parsed))
        except (Refused, Invalid, Rejected) as refusal:
            reason = str(refusal)[:2000]
            kind: Kind = "answer_refused" if name == SUBMIT else "refused"
            try:
                with self._lock:
                    if self._open and self._has_room_for(kind):
                        self._log.append(kind, tool=name[:100], reason=reason)
            except OSError as error:
                self.fault(error)
            raise Refused(reason) from None
        except Exception as error:
            raise Refused(self.fault(error)) from error

    def record(self, job: str) -> Record:
        outcome = self._device.result(job, None)
        if not isinstance(outcome, StoredRecord):
            raise Refused(f"{job} failed: {outcome}")
        return outcome.load(self._folder)

    def evidence(self) -> Evidence:
        used = tuple(tool.name for tool in self._tools_used)
        jobs = (
            self._experiments.jobs.finished(wait=not self._resumable) if self._experiments else {}
        )
        agents = {name: job for name, job in jobs.items() if name.startswith(AGENTS_JOB)}
        return Evidence(self._spec, agents, used, self._setup.instance.given)

    def fault(self, error: BaseException) -> str:
        """Quarantine the trial, and return what an agent may be told.

        The error itself may quote hidden values, so it goes to the log alone.
        """
        with self._lock:
            if self._logging and self._has_room_for("fault"):
                reason = f"{type(error).__name__}: {error}"[:2000]
                try:
                    self._log.append("fault", reason=reason)
                except OSError:  # a full disk, on which `close` will have room
                    self._unlogged_faults.append(reason)
        return FAULT

    def end(self) -> None:
        """Refuse every request from now on."""
        with self._lock:
            self._open = False

    def finish(self, report: AgentReport) -> None:
        """The agent has left: withdraw its waiting jobs, and on a live backend run the grader's."""
        self.end()
        if self._experiments and not self._agent_had_left:  # or else those jobs are the grader's
            self._experiments.jobs.withdraw()
        if not self._live or self._is_quarantined(report):
            return
        if not self._agent_had_left:
            self._log.append("agent_left", **qassay.to_plain(report))
        if (grading := self._live_grading) and self._answer is not None:
            try:
                answer: Any = qassay.parse(grading.verifier.answer_type, self._answer)
                self._device.run_for_grader(grading.actions(answer, self.evidence()))
            except Exception as error:  # noqa: BLE001
                self.fault(error)

    def close(self, report: AgentReport | None) -> None:
        """With no report the log stays open, and jobs stay with their provider, for a restart."""
        if self._experiments:
            self._experiments.jobs.close(suspend=report is None)
        with self._lock:
            self._logging = False
            if report:
                for reason in self._unlogged_faults[:1]:
                    self._log.append("fault", reason=reason)
                resumable = self._resumable and self._is_quarantined(report)
                spent = self._budget.spent
                self._log.append(
                    "closed", spent=spent, resumable=resumable, **qassay.to_plain(report)
                )

    @property
    def _device(self) -> Experiments:
        if self._experiments is None:
            raise Refused("This task has no device.")
        return self._experiments

    def _is_quarantined(self, report: AgentReport) -> bool:
        return bool(self._entries["fault"] or report.outage or report.out_of_money)

    def _make_tools(self) -> dict[str, Tool]:
        tools = Briefing(self._setup, self._verifier, self._live).tools() | {
            "get_lab_notebook": Tool(
                "The notebook's entries, each with its age.",
                Nothing,
                self._notebook,
                read_only=True,
            ),
            "add_notebook_entry": Tool("Write in the notebook.", NewNote, self._add_note),
            "get_budget": Tool(
                "What has been spent, and what remains.", Nothing, self._account, read_only=True
            ),
        }
        if qtype := self._setup.qtype:
            for name, action in qtype.actions.items():
                about = f"{inspect.getdoc(action)}\n\nReturns a job id for get_job_result."
                tools[f"run_{name}"] = Tool(about, action, self._run)
        tools["get_job_result"] = Tool(
            "A job's raw record: inline as `data`, or over 32 KiB as an .npz `file`.",
            WhichJob,
            self._result,
            read_only=True,
        )
        for extra in self._extra_tools:
            tools[extra.name] = Tool(
                extra.description, Nothing, functools.partial(self._use, extra)
            )
        if self._verifier:
            tools[SUBMIT] = Tool(
                "Submit the answer. A refused one can be sent again; the last one accepted counts.",
                submission_of(self._verifier.answer_type),
                functools.partial(self._submit, self._verifier),
            )
        return tools

    def _notebook(self, _: Nothing) -> object:
        entries = [("lab", note) for note in self._setup.instance.notebook]
        entries += [("agent", qassay.Note(0, text)) for text in self._notes]
        return {"entries": [qassay.to_plain(note) | {"author": who} for who, note in entries]}

    def _add_note(self, note: NewNote) -> object:
        with self._lock:
            self._require_room_for("note")
            self._log.append("note", text=note.text)
            self._notes.append(note.text)
        return {"added": True}

    def _account(self, _: Nothing) -> object:
        with self._lock:
            account = {
                "total": self._budget.total,
                "spent": dict(self._budget.spent),
                "remaining": self._budget.remaining,
                "clock_s": self._experiments.clock_s if self._experiments else 0.0,
            }
            if self._experiments and (jobs := self._experiments.repeatable):
                account["before_restart"] = {"jobs": jobs, "note": BEFORE_RESTART}
            return account

    def _run(self, action: object) -> object:
        _size_in_log(action)
        cost = self._device.price(action)
        with self._lock:
            self._require_open()
            if self._resumable and self._entries["fault"]:
                raise Refused(f"{FAULT} It sends no more jobs.")
            for tool in self._tools_used:
                if tool.ends_experiments:
                    raise Refused(f"No job can run after {tool.name}.")
            job, charged = self._device.start(action, cost)
            return {"job": job, "cost": charged, "remaining": self._budget.remaining}

    def _result(self, which: WhichJob) -> object:
        outcome = self._device.result(which.job, which.wait_s)
        if outcome is None:
            return {"job": which.job, "status": "running"}
        if isinstance(outcome, str):
            return {"job": which.job, "status": "failed", "reason": outcome}
        return record_reply(self._folder, which.job, outcome)

    def _use(self, tool: VerifierTool, _: Nothing) -> object:
        with self._lock:
            self._require_open()
            if tool not in self._tools_used:
                self._log.append("tool", name=tool.name)
                self._tools_used.append(tool)
        return tool.reply

    def _submit(self, verifier: Verifier, submission: Any) -> object:
        if (submission.answer is None) == (submission.answer_file is None):
            raise Refused("Give either `answer` or `answer_file`.")
        answer = submission.answer
        if answer is None:
            data = read_answer(self._folder / WORK_FOLDER, submission.answer_file)
            answer = qassay.parse(verifier.answer_type, data)
        size = _size_in_log(answer)
        admission(verifier, answer, self.evidence())
        if self._live_grading:  # an answer that cannot be tried is refused now
            self._live_grading.actions(answer, self.evidence())
        with self._lock:
            self._require_room_for("answer")
            if self._answer_bytes + size > MAX_BYTES_OF_ANSWERS:
                raise Refused(f"A trial can hold {MAX_BYTES_OF_ANSWERS // 2**20} MiB of answers.")
            self._answer_bytes += size
            self._log.append("answer", answer=answer)
            self._answer = qassay.to_plain(answer) if self._live else None
        return {"accepted": True, "note": "It will be graded when the trial ends."}

    def _require_open(self) -> None:
        if not self._open:
            raise Refused("The trial has ended.")

    def _require_room_for(self, kind: str) -> None:
        self._require_open()
        if not self._has_room_for(kind):
            raise Refused(f"A trial can hold at most {MAX_ENTRIES} {kind}s.")

    def _has_room_for(self, kind: str) -> bool:
        self._entries[kind] += 1
        return self._entries[kind] <= MAX_ENTRIES


def _size_in_log(request: object) -> int:
    """Refuses what no entry could hold, as a field of any type may let through."""
    try:
        size = len(qassay.to_json(request))
    except (ValueError, TypeError, RecursionError):
        raise Refused("Send only plain data, with finite numbers.") from None
    if size > MAX_ENTRY_BYTES - 2**20:
        raise Refused(f"Written out in full, this is over {MAX_ENTRY_BYTES // 2**20 - 1} MiB.")
    return size
