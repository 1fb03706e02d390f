"""System call filters, which close what Landlock and read-only mounts leave open.

A process that only computes loses sockets of every kind, new processes, reaching other processes,
the metadata of files, and kernel objects that outlive their maker. A general program loses less.
"""

import errno
import functools
import os
import struct
import sys

from qassay_kit_sandbox._confine import linux

# Each call's number on x86_64 and on aarch64, which lacks some of the old ones.
Numbers = dict[str, tuple[int, int | None]]
# fmt: off
REFUSED: Numbers = {
    "socket": (41, 198), "socketpair": (53, 199), "io_uring_setup": (425, 425),
    # New processes and namespaces.
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
    "unshare": (272, 97), "setns": (308, 268),
    # Other processes, and the limits of this one.
    "tkill": (200, 130), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "pidfd_send_signal": (424, 424), "pidfd_getfd": (438, 438), "ptrace": (101, 117),
    "process_vm_readv": (310, 270), "process_vm_writev": (311, 271), "setrlimit": (160, 164),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119), "sched_setparam": (142, 118), "sched_setattr": (314, 274),
    # Metadata, and truncation by name, which Landlock misses before ABI 3.
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "truncate": (76, 45),
    # Storage that outlives the process, or that no limit counts.
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "semget": (64, 190), "semop": (65, 193), "semctl": (66, 191), "semtimedop": (220, 192),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "mq_open": (240, 180), "mq_unlink": (241, 181), "memfd_create": (319, 279),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "fallocate": (285, 47),
}
INSPECTED: Numbers = {
    "clone": (56, 220), "clone3": (435, 435), "kill": (62, 129), "tgkill": (234, 131),
    "open": (2, None), "openat": (257, 56), "openat2": (437, 437),
    "prlimit64": (302, 261), "fcntl": (72, 25), "ioctl": (16, 29),
    "sendto": (44, 206), "sendmsg": (46, 211), "sendmmsg": (307, 269),
    "open_by_handle_at": (304, 265),
}
# fmt: on
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_FIRST_UNREVIEWED = 452
"""fchmodat2. From here on calls seem absent, so libraries use older ones. x32 lies above too."""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_CLONE_THREAD = 0x10000
_F_SETOWN, _F_SETOWN_EX = 8, 15
# TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX.
_HARMLESS_IOCTLS = (0x5401, 0x802C542A, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_AF_UNIX, _AF_INET, _AF_INET6 = 1, 2, 10
_SOCK_STREAM, _SOCK_SEQPACKET, _SOCK_TYPE_MASK = 1, 5, 0xF
_IPPROTO_TCP = 6
_MSG_FASTOPEN = 0x20000000
_REFUSED_TO_GENERAL = (
    *("io_uring_setup", "open_by_handle_at", "truncate", "add_key", "request_key", "keyctl"),
    *("shmget", "shmat", "shmctl"),
)


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


_ALLOW = _step(_RETURN, 0x7FFF0000)
_REFUSE = _step(_RETURN, 0x00050000 | errno.EPERM)
_ABSENT = _step(_RETURN, 0x00050000 | errno.ENOSYS)


def apply() -> bool:
    """Filter this process from now on. False if the machine or its kernel has no such filter."""
    machine = _machine()
    return machine is not None and _install(program(machine, os.getpid()))


def apply_general(network: bool) -> bool:
    """The same for a general program under Landlock, which has rules for TCP alone."""
    machine = _machine()
    return machine is not None and _install(_general(machine, network))


def _install(steps: bytes) -> bool:
    try:
        linux.filter_system_calls(steps)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return False
    return True


def prepare() -> None:
    """Assemble now what each forked child would otherwise assemble for itself."""
    if machine := _machine():
        _common(machine)


def program(machine: str, pid: int) -> bytes:
    to_self = _argument(0) + _when(pid, _ALLOW) + _REFUSE
    signals = _rules(machine, {"kill": to_self, "tgkill": to_self})
    return _common(machine) + signals + _ALLOW


def _machine() -> str | None:
    machine = os.uname().machine
    is_64_bit_linux = sys.platform == "linux" and sys.maxsize > 2**32
    return machine if is_64_bit_linux and machine in _AUDIT_ARCH else None


@functools.cache
def _common(machine: str) -> bytes:
    no_truncating_read = _step(_AND, os.O_ACCMODE | os.O_TRUNC) + _when(os.O_TRUNC, _REFUSE)
    no_new_limit = _argument(2) + _when(0, _argument(2, high=True) + _when(0, _ALLOW))
    harmless_ioctl = b"".join(_when(request, _ALLOW) for request in _HARMLESS_IOCTLS)
    inspected = {
        # These two keep their flags in memory, which a filter cannot read.
        "clone3": _ABSENT,
        "openat2": _ABSENT,
        "clone": _argument(0) + _step(_AND, _CLONE_THREAD) + _when(0, _REFUSE) + _ALLOW,
        "open": _argument(1) + no_truncating_read + _ALLOW,
        "openat": _argument(2) + no_truncating_read + _ALLOW,
        "prlimit64": no_new_limit + _REFUSE,
        # A descriptor's owner is sent signals.
        "fcntl": _argument(1) + _when(_F_SETOWN, _REFUSE) + _when(_F_SETOWN_EX, _REFUSE) + _ALLOW,
        "ioctl": _argument(1) + harmless_ioctl + _REFUSE,
    }
    return _opening(machine) + _rules(machine, dict.fromkeys(REFUSED, _REFUSE) | inspected)


def _general(machine: str, network: bool) -> bytes:
    kind = _argument(1) + _step(_AND, _SOCK_TYPE_MASK)
    plain_tcp = _argument(2) + _when(0, _ALLOW) + _when(_IPPROTO_TCP, _ALLOW)
    only_tcp = kind + _when(_SOCK_STREAM, plain_tcp) + _REFUSE
    internet = _when(_AF_INET, only_tcp) + _when(_AF_INET6, only_tcp) + _REFUSE
    no_fast_open = _step(_AND, _MSG_FASTOPEN) + _when(0, _ALLOW) + _REFUSE
    inspected = {
        # A named Unix socket may lead to a service that runs commands, such as Docker.
        "socket": _argument(0) + _when(_AF_UNIX, _REFUSE) + (_ALLOW if network else internet),
        # One of a pair of datagram sockets can still send to a name.
        "socketpair": kind + _when(_SOCK_STREAM, _ALLOW) + _when(_SOCK_SEQPACKET, _ALLOW) + _REFUSE,
        # TCP Fast Open connects without the call that Landlock watches.
        "sendto": _argument(3) + no_fast_open,
        "sendmsg": _argument(2) + no_fast_open,
        "sendmmsg": _argument(3) + no_fast_open,
        "prlimit64": _argument(0) + _when(0, _ALLOW) + _REFUSE,
    }
    verdicts = dict.fromkeys(_REFUSED_TO_GENERAL, _REFUSE) | inspected
    return _opening(machine) + _rules(machine, verdicts) + _ALLOW


def _opening(machine: str) -> bytes:
    opening = [
        _step(_LOAD, _ARCH_OFFSET),
        _step(_IF_EQUAL, _AUDIT_ARCH[machine], skip_if_true=1),
        _ABSENT,
        _step(_LOAD, _NUMBER_OFFSET),
        _step(_IF_AT_LEAST, _FIRST_UNREVIEWED, skip_if_false=1),
        _ABSENT,
    ]
    return b"".join(opening)


def _rules(machine: str, verdicts: dict[str, bytes]) -> bytes:
    """Every verdict ends in a return, so the call's number is still loaded for the next rule."""
    column = list(_AUDIT_ARCH).index(machine)
    rules = b""
    for name, verdict in verdicts.items():
        number = (REFUSED.get(name) or INSPECTED[name])[column]
        if number is not None:
            rules += _when(number, verdict)
    return rules


def _when(value: int, steps: bytes) -> bytes:
    return _step(_IF_EQUAL, value, skip_if_false=len(steps) // 8) + steps


def _argument(index: int, high: bool = False) -> bytes:
    """Load half of an argument. Both machines are little-endian."""
    return _step(_LOAD, _ARGUMENTS_OFFSET + 8 * index + 4 * high)
