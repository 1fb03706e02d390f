"""The level `bwrap`: new namespaces, in which only the allowed paths exist."""

from qassay_kit_sandbox._confine import layout
from qassay_kit_sandbox._confine.policy import DEVICES, Policy


def options(policy: Policy, folder: str) -> list[str]:
    """Bubblewrap's options, for a command that starts in `folder`."""
    words = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    if policy.network:
        words.append("--share-net")
    if policy.general:
        words += ["--dev", "/dev", "--tmpfs", "/tmp"]
    else:
        # One by one, because --dev would bring a writable /dev/shm.
        for device in DEVICES:
            words += ["--dev-bind", device, device]
    rules = layout.rules(policy)
    for path, access in rules.items():
        if access == "hidden":
            words += ["--tmpfs", path]
        else:
            words += ["--bind" if access == "write" else "--ro-bind", path, path]
    # A link stays a link: a second mount in its place would show what the first one hides.
    for path, target in layout.detours([*policy.readable, *policy.writable]).items():
        if layout.access_to(path, rules) == "hidden":
            words += ["--symlink", target, path] if target else ["--dir", path]
    # The dynamic loader reads /proc/self/exe to find the libraries of a relocatable Python.
    words += ["--proc", "/proc", "--remount-ro", "/proc"]
    return [*words, "--remount-ro", "/", "--chdir", folder, "--"]
