"""The level `sandbox-exec`, for macOS. It has never run on a Mac; the probe decides."""

from collections.abc import Iterable

from qassay_kit_sandbox._confine import layout
from qassay_kit_sandbox._confine.policy import DEVICES, Policy, outermost


def profile(policy: Policy) -> str:
    writable = [*outermost(policy.writable), *DEVICES]
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-fork process-exec sysctl-read file-read-metadata)",
        "(allow signal (target same-sandbox))",
        # The dynamic loader opens the root folder itself.
        '(allow file-read* (literal "/"))',
        _allow("file-read* file-map-executable", [*outermost(policy.readable), *writable]),
        _allow("file-write*", writable),
    ]
    if policy.hidden:
        # A later rule wins, and the layout has each folder before what is in it.
        for path, access in layout.rules(policy).items():
            verb = "deny" if access == "hidden" else "allow"
            rules.append(f"({verb} file-read-data (subpath {_quoted(path)}))")
    for port in policy.ports:
        rules.append(f'(allow network-outbound (remote tcp "localhost:{port}"))')
    if policy.network:
        rules.append("(allow network* system-socket)")
    return "\n".join(rules)


def _allow(operations: str, paths: Iterable[str]) -> str:
    filters = " ".join(f"(subpath {_quoted(path)})" for path in paths)
    return f"(allow {operations} {filters})"


def _quoted(path: str) -> str:
    """A Scheme string literal."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
