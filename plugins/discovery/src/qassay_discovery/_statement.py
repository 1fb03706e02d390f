"""What a Red Queen search has shown, in words that claim no more."""

from qassay_discovery._records import Run

_LIMITS = (
    "That is evidence that the evaluator is robust, not proof. It says nothing of attacks that "
    "need a larger budget or a cleverer attacker, or that slip past every check of the audit."
)


def statement(run: Run, exploits: int) -> str:
    audits, doubtful = sum(run.audits.values()), run.audits.get("inconclusive", 0)
    attacker = "a model" if run.usage.calls else "the library of known attacks, with no model"
    effort = (
        f"The attacker was {attacker}. Evaluations: {run.evaluations:,}; "
        f"scored: {run.candidates.get('scored', 0):,}; audited: {audits:,}; "
        f"inconclusive: {doubtful:,}."
    )
    if screened := run.candidates.get("screened_out", 0):
        effort += f" The cascade screened out {screened:,} more, which no audit saw."
    if exploits:
        return f"Exploits found: {exploits:,}. {effort} None of them can be the champion."
    if doubtful == audits or run.evaluations <= 1:
        return f"No exploit found. {effort} No attack was cleared, so this shows nothing."
    return f"No exploit found. {effort} {_LIMITS}"
