"""Whole evaluations in a search, beside OpenEvolve on the same programs.

Ours mutates, runs each program in the sandbox, scores it and stores it. OpenEvolve is then handed
those programs by a stand-in for its model, so it mutates nothing. Neither side's start is timed,
and neither screens. Each side has two workers, or OpenEvolve more where that helps it: on the
trivial evaluator, it otherwise waits on its own polling.
"""

import statistics
import tempfile

from peer import ask
from searches import TOY, timed_search
from timing import Row

ROUNDS = 3
WARMING = 4


def openevolve(work, programs, workers):
    """Its seconds for each program, and its scores."""
    log = ask("openevolve", "openevolve_replay.py", work=work, programs=programs, workers=workers)
    assert len(log) == len(programs)
    times = sorted(line["at_s"] for line in log)[WARMING:]
    scores = {line["program"]: line["score"] for line in log}
    return (times[-1] - times[0]) / (len(times) - 1), [scores[each.strip()] for each in programs]


def ours(source, evaluations):
    with tempfile.TemporaryDirectory() as out:
        settings = ("mutator.kind=ast", "evaluation.cascade=false")
        folder, seconds = timed_search(source, out, *settings, evaluations=evaluations)
        return seconds, [each for each in folder.candidates() if each.evaluation]


def w_state():
    ours_s, evaluated = ours("w-state", 800)
    sample = evaluated[::20]  # spread over the run, since programs grow
    peer_s, scores = openevolve("w_state", [each.program for each in sample], workers=2)
    for each, score in zip(sample, scores, strict=True):
        assert (score is None) == (each.status == "failed"), (each.id, each.reason, score)
    gaps = [
        abs(each.evaluation.details["fidelity"] - score)
        for each, score in zip(sample, scores, strict=True)
        if each.status == "scored"
    ]
    # Either fit may end in a local minimum that the other escapes.
    assert sum(gap < 1e-6 for gap in gaps) >= 0.9 * len(gaps), gaps
    return ours_s, peer_s


def engine():
    ours_s, evaluated = ours(TOY, 1000)
    times = []
    for workers in (2, 4, 8):
        peer_s, scores = openevolve("point", [each.program for each in evaluated], workers)
        assert scores == [each.evaluation.fitness for each in evaluated]
        times.append(peer_s)
    return ours_s, min(times)


def medians(pair):
    return map(statistics.median, zip(*(pair() for _ in range(ROUNDS)), strict=True))


def measure():
    ours_s, peer_s = medians(w_state)
    work = "a whole W-state evaluation: mutate, sandbox, fit, store"
    yield Row(work, ours_s, "OpenEvolve, a fresh process for each", peer_s, target=40)
    ours_s, peer_s = medians(engine)
    work = "the engine alone, on a trivial evaluator, sandbox on"
    yield Row(work, ours_s, "OpenEvolve in process, no sandbox", peer_s, target=1)
