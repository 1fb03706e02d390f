"""The level `landlock`: a process gives up its own access, with no tool and no privilege.

Numbers are those of linux/landlock.h, and are the same on x86_64 and aarch64.
"""

import os
import stat
import struct
from contextlib import suppress

from qassay_kit_sandbox._confine import layout, linux, seccomp
from qassay_kit_sandbox._confine.policy import DEVICES, Policy, within

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_RULE_PATH_BENEATH, _RULE_NET_PORT = 1, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_REMOVE_FILE, _MAKE_CHAR, _MAKE_REG, _MAKE_BLOCK = 1 << 5, 1 << 6, 1 << 8, 1 << 11
_REFER, _TRUNCATE, _IOCTL_DEV = 1 << 13, 1 << 14, 1 << 15
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_RIGHTS_SINCE_ABI = {1: _REFER - 1, 2: _REFER, 3: _TRUNCATE, 5: _IOCTL_DEV}
_TCP_CONNECT, _TCP_BIND_AND_CONNECT = 0b10, 0b11
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
# All of /proc would show the command line of every process.
_PROC = ("self", "cpuinfo", "meminfo", "stat", "loadavg", "uptime", "version", "sys/vm")
_SHARED_MEMORY = "/dev/shm"


def handled(abi: int, network: bool) -> tuple[int, int, int]:
    """The file rights, network rights and scopes to withhold. A kernel refuses unknown bits."""
    files = sum(rights for since, rights in _RIGHTS_SINCE_ABI.items() if abi >= since)
    tcp = _TCP_BIND_AND_CONNECT if abi >= 4 and not network else 0
    scopes = _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if abi >= 6 else 0
    return files, tcp, scopes


def restrict(policy: Policy) -> None:
    """Bind this process, and all that it starts, to the policy."""
    abi = linux.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    files, tcp, scopes = handled(abi, policy.network)
    # An older kernel takes the longer structure as long as the fields it lacks are zero.
    attributes = struct.pack("QQQ", files, tcp, scopes)
    ruleset = linux.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    rights = {
        "read": _EXECUTE | _READ_FILE | _READ_DIR,
        "write": files & ~(_MAKE_CHAR | _MAKE_BLOCK),
    }
    rules = layout.rules(policy)
    hidden = [path for path in rules if rules[path] == "hidden"]
    for path, access in rules.items():
        if access != "hidden":
            _allow_around(ruleset, path, rights[access], hidden)
    for device in DEVICES:
        _allow(ruleset, device, rights["write"])
    for port in policy.ports if tcp else ():
        rule = struct.pack("QQ", _TCP_CONNECT, port)
        linux.call("syscall", _ADD_RULE, ruleset, _RULE_NET_PORT, rule, 0)
    if policy.general:
        _allow_general(ruleset, files, policy)
    linux.renounce_privileges()
    linux.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    if policy.general:
        seccomp.apply_general(policy.network)


def _allow_around(ruleset: int, path: str, rights: int, hidden: list[str]) -> None:
    """Landlock can only allow, so a folder with a hidden part is allowed entry by entry."""
    inside = [part for part in hidden if within(part, [path])]
    if not inside:
        _allow(ruleset, path, rights)
    elif path not in inside:
        # Python lists a folder to import from it. This right reaches the hidden names too.
        _allow(ruleset, path, _READ_DIR)
        for entry in os.scandir(path):
            if not entry.is_symlink():
                with suppress(FileNotFoundError, PermissionError):
                    _allow_around(ruleset, entry.path, rights, inside)


def _allow_general(ruleset: int, files: int, policy: Policy) -> None:
    for name in _PROC:
        with suppress(FileNotFoundError):
            _allow(ruleset, f"/proc/{name}", _READ_FILE | _READ_DIR)
    # The locks of multiprocessing live here. The folder is shared, so it may not be listed.
    shared = os.path.realpath(_SHARED_MEMORY)
    if not any(within(os.path.realpath(path), [shared]) for path in policy.hidden):
        rights = _READ_FILE | _WRITE_FILE | _TRUNCATE | _MAKE_REG | _REMOVE_FILE
        with suppress(FileNotFoundError):
            _allow(ruleset, shared, files & rights)


def _allow(ruleset: int, path: str, rights: int) -> None:
    target = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= _FILE_RIGHTS
    rule = struct.pack("=Qi", rights, target)
    linux.call("syscall", _ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
    os.close(target)
