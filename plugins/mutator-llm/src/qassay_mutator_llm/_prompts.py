"""What a model is told. Whatever a program or a model wrote is fenced, and every cut is stated."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

import qassay
from qassay import Elite, Region, Request, Score, SearchContext
from qassay_kit_llm import Reply
from qassay_mutator_llm._answers import MOST_EDITS, TOOL, printable

PARENT_CHARACTERS = 60_000
INSPIRATION_CHARACTERS = 8000
ASIDE_CHARACTERS = 4000
REJECTIONS = 5
GRADIENT_LINES = 20


def system_prompt(context: SearchContext, brief: str | None) -> str:
    rubric = context.evaluator.rubric
    senses = {"min": "lower is better", "max": "higher is better"}
    objectives = {
        name: f"{objective.label} ({senses[objective.direction]})"
        for name, objective in rubric.objectives.items()
    }
    descriptors = {name: f"{d.low:g} to {d.high:g}" for name, d in rubric.descriptors.items()}
    return _text("system.md").format(
        brief=(brief or _text("brief.md")).strip(),
        description=f"{context.description.strip()}\n\n".lstrip(),
        kind=context.evaluator_kind,
        entry=context.entry,
        goal=f"{rubric.goal}\n\n{rubric.caveat}".strip(),
        config=quoted(qassay.to_json(context.evaluator_config), ASIDE_CHARACTERS),
        objectives=_listed(objectives),
        descriptors=_listed(descriptors),
        guardrails=_listed(rubric.guardrails),
        tool=TOOL.name,
        most_edits=MOST_EDITS,
    )


def user_prompt(request: Request, rejections: Mapping[str, int]) -> str:
    parent = request.parent
    sections = [
        f"# The parent, {parent.id}",
        _parent_source(parent.program),
        "Its scores:",
        _scores(parent.score),
        *_gradient_map(parent),
        *_inspirations(request.inspirations),
        *_rejections(rejections),
        f"Propose the child {request.id} by editing the parent. Call `{TOOL.name}`.",
    ]
    return "\n\n".join(sections)


def repair_prompt(first: str, reply: Reply, reason: str) -> str:
    """One turn, not a conversation: a reply that was cut off cannot be sent back as a turn."""
    calls = [qassay.to_json(call.arguments) for call in reply.calls if call.arguments]
    attempt = "\n".join(calls) or reply.text
    sections = [
        first,
        "# Your first reply could not be used",
        quoted(attempt, ASIDE_CHARACTERS) if attempt.strip() else "",
        "The reason:",
        quoted(reason, ASIDE_CHARACTERS),
        f"The parent is unchanged. Call `{TOOL.name}` once more, with all of the edits.",
    ]
    return "\n\n".join(filter(None, sections))


def quoted(text: str, most_characters: int, language: str = "") -> str:
    """Fenced with more backticks than the text has in a row, so that it cannot end the fence."""
    text = printable(text).rstrip()
    shown, note = text[:most_characters], ""
    if len(text) > most_characters:
        shown = shown.rpartition("\n")[0] or shown
        note = f"\n(The first {len(shown)} of {len(text)} characters are shown.)"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    return f"{fence}{language}\n{shown}\n{fence}{note}"


def _parent_source(program: str) -> str:
    if len(program) <= PARENT_CHARACTERS:
        return quoted(program, PARENT_CHARACTERS, "python")
    return _region_only(program, PARENT_CHARACTERS)


def _region_only(program: str, most_characters: int) -> str:
    body = Region.of(program).body
    size = f"{len(body.splitlines())} of {len(program.splitlines())} lines"
    return f"Its region ({size}):\n\n{quoted(body, most_characters, 'python')}"


def _scores(score: Score) -> str:
    lines = [f"fitness: {score.fitness:.6g}", f"feasible: {'yes' if score.feasible else 'no'}"]
    lines += [f"objective {name}: {value}" for name, value in score.objectives.items()]
    lines += [f"descriptor {name}: {value:.6g}" for name, value in score.descriptors.items()]
    lines += [f"warning {c.name}: {c.detail}" for c in score.checks if c.status == "warning"]
    lines += [f"note: {note}" for note in score.notes]
    if audit := score.audit:
        gap = "" if audit.gap is None else f", with a gap of {audit.gap:.6g}"
        lines.append(f"audit: {audit.verdict}{gap}")
        lines += [
            f"audit {c.name} failed: {c.detail}" for c in audit.checks if c.status == "failed"
        ]
    return quoted("\n".join(lines), ASIDE_CHARACTERS)


def _gradient_map(parent: Elite) -> Iterator[str]:
    entries = parent.score.details.get("gradient_map")
    if not entries:
        return
    source = parent.program.split("\n")
    flattest = sorted(entries, key=lambda e: (not e["vanishing"], e["variance"] or 0))
    rows = [_gradient_row(entry, source) for entry in flattest[:GRADIENT_LINES]]
    vanishing = sum(bool(entry["vanishing"]) for entry in entries)
    yield f"# The parent's gradient map ({len(rows)} of {len(entries)} lines, flattest first)"
    yield (
        "The evaluator measured the variance of the gradient for the parameters that each line "
        "makes. Training cannot move a parameter whose gradient vanishes. "
        f"Lines that have such parameters: {vanishing}."
    )
    yield quoted("\n".join(rows), 2 * ASIDE_CHARACTERS)


def _gradient_row(entry: Mapping[str, Any], source: Sequence[str]) -> str:
    line, parameters, variance = entry["line"], entry["parameters"], entry["variance"]
    count = len(parameters) if isinstance(parameters, list | tuple) else parameters
    size = "unknown" if variance is None else f"{variance:.3g}"
    vanishing = count if entry["vanishing"] is True else int(entry["vanishing"])
    facts = f"{vanishing} of {count} vanishing, variance {size}"
    if line is None or not 1 <= line <= len(source):
        return f"unknown line ({facts})"
    return f"line {line} ({facts}): {source[line - 1].strip()}"


def _inspirations(elites: Iterable[Elite]) -> Iterator[str]:
    for elite in elites:
        yield f"# An inspiration, {elite.id}"
        yield "A strong program from another cell. Borrow from it, but do not search in it."
        yield _region_only(elite.program, INSPIRATION_CHARACTERS)
        yield "Its scores:"
        yield _scores(elite.score)


def _rejections(counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        commonest = sorted(counts, key=lambda reason: -counts[reason])[:REJECTIONS]
        yield f"# Why recent children failed (the top {len(commonest)} of {len(counts)} reasons)"
        yield quoted("\n".join(f"{counts[r]} x {r}" for r in commonest), ASIDE_CHARACTERS)


def _text(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _listed(items: Mapping[str, str]) -> str:
    return "\n".join(f"- `{name}`: {text}" for name, text in items.items()) or "None."
