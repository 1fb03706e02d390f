"""From a name to the plugins that it means, and from a plugin to its report."""

import contextlib
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import attrs

from qassay._checks import Check
from qassay._conformance.general import EVERY_PLUGIN
from qassay._conformance.rules import Exam, Suite
from qassay._errors import InputError, MissingError, QassayError, did_you_mean
from qassay._listing import KINDS, Plugin, installed
from qassay._registry import find, load, published

_HOSTLESS = ("diagnostics", "checkers")
"""Kinds that have only the rules of every plugin."""


@attrs.frozen(kw_only=True)
class Report:
    kind: str
    name: str
    distribution: str
    version: str
    checks: tuple[Check, ...]

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.status == "failed")

    def __str__(self) -> str:
        return f"{self.kind}/{self.name} ({self.distribution} {self.version})"


def check(
    name: str,
    *,
    rules: Collection[str] = (),
    options: Mapping[str, Any] | None = None,
    thorough: bool = False,
) -> list[Report]:
    """A report on each plugin that NAME, KIND/NAME or a distribution's name stands for.

    A backend's name may end in `:TARGET`. `rules` picks some by name, `options` go to a plugin
    that takes any, and `thorough` tries every costly case in place of a few.
    """
    return list(reports(name, rules, options or {}, thorough))


def reports(
    name: str, rules: Collection[str], options: Mapping[str, Any], thorough: bool
) -> Iterator[Report]:
    name, _, target = name.partition(":")
    plugins = select(name)
    suites, absent = all_suites()
    kinds = {plugin.kind for plugin in plugins}
    known = {rule.name for suite in suites if kinds & set(suite.kinds) for rule in suite.rules}
    for rule in sorted(set(rules) - known):
        hint = did_you_mean(rule, known) or f"It has: {', '.join(sorted(known))}."
        raise InputError(f"{name} has no rule named '{rule}'.", hint)
    for plugin in plugins:
        exam = Exam(plugin=plugin, target=target, options=options, thorough=thorough)
        with contextlib.redirect_stdout(sys.stderr):  # stdout is for the command's result
            checks = (*_checks(exam, suites, rules), *absent)
        yield Report(
            kind=plugin.kind,
            name=plugin.name,
            distribution=plugin.distribution,
            version=plugin.version,
            checks=checks,
        )


def select(name: str) -> list[Plugin]:
    kind, slash, bare = name.lower().rpartition("/")
    if slash:
        return [find(kind, bare)]
    plugins = installed()
    if found := [
        plugin
        for plugin in plugins
        if plugin.name.lower() == bare or _normal(plugin.distribution) == _normal(bare)
    ]:
        return found
    for kind in KINDS:
        if bare in published(kind):
            find(kind, bare)  # raises, with the distribution to install
    names = {word for plugin in plugins for word in (plugin.name, plugin.distribution)}
    raise MissingError(
        f"No plugin or distribution of plugins named '{name}' is installed.",
        did_you_mean(name, names) or "See what is installed with: qassay plugins",
    )


def all_suites() -> tuple[list[Suite[Any]], list[Check]]:
    """The suites of every checker, and a warning for each checker that is broken."""
    suites, absent = [], []
    for checker in installed("checkers"):
        try:
            suites += load("checkers", checker.name)
        except QassayError as error:
            absent.append(Check("checkers", "warning", f"its rules were not run: {error}"))
    return sorted(suites, key=lambda suite: suite is not EVERY_PLUGIN), absent


def _checks(exam: Exam, suites: list[Suite[Any]], wanted: Collection[str]) -> Iterator[Check]:
    loads, *others = (rule.check(exam) for rule in EVERY_PLUGIN.rules)
    yield loads
    yield from (each for each in others if not wanted or each.name in wanted)
    if loads.status == "failed":
        yield Check("rules", "skipped", "the rules of its kind need it to load")
        return
    covered = exam.plugin.kind in _HOSTLESS
    for suite in suites:
        if suite is EVERY_PLUGIN or exam.plugin.kind not in suite.kinds:
            continue
        if (subject := suite.subject(exam)) is not None:
            covered = True
            yield from (r.check(subject) for r in suite.rules if not wanted or r.name in wanted)
    if not covered:
        yield Check(
            "rules",
            "failed",
            f"no installed checker has rules for this {exam.plugin.kind[:-1]}\n"
            "Install the host that runs it: qassay-lab or qassay-discovery.",
        )


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
