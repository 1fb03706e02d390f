"""Audits and exploits in words."""

import shlex

from qassay import Audit
from qassay.terminal import say, show_checks
from qassay_discovery._store import RunFolder

EXPLOITS_SHOWN = 10
_COLOURS = {"consistent": "green", "inconclusive": "yellow", "exploit": "red"}


def show_audit(audit: Audit) -> None:
    say(f"{audit.verdict}: {_fitnesses(audit)}", colour=_COLOURS[audit.verdict], bold=True)
    show_checks(audit.checks)


def show_exploits(folder: RunFolder) -> None:
    exploits = list(folder.exploits())
    if statement := folder.red_queen_statement():
        say()
        say(statement, colour="red" if exploits else None)
    for exploit in exploits[:EXPLOITS_SHOWN]:
        say(f"Exploit {exploit.id}: {_fitnesses(exploit.audit)}", bold=True)
        show_checks([check for check in exploit.audit.checks if check.status == "failed"])
    if len(exploits) > EXPLOITS_SHOWN:
        say(f"{EXPLOITS_SHOWN} of {len(exploits)} are shown. All are in {folder.path / 'exploits'}")
    if exploits:
        place = shlex.quote(str(folder.path))
        say(f"Keep one as a test: qassay export fixture {place} {exploits[0].id}")


def _fitnesses(audit: Audit) -> str:
    if audit.claimed_fitness is None:
        return "there is no score to audit"
    claim = f"the evaluator gave {audit.claimed_fitness:.6g}"
    if audit.audited_fitness is None:
        return f"{claim}, and the audit gives no fitness"
    return f"{claim} and the audit {audit.audited_fitness:.6g}, a gap of {audit.gap:.3g}"
