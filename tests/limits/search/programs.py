"""Programs that ask too much of the sandbox. Its limits are set low here, to save time."""

import inspect

import attrs
from outcomes import finish, note

from qassay_kit_sandbox import Limits, Sandbox


def spins():
    while True:
        pass


def sleeps():
    import time

    time.sleep(10_000)


def allocates():
    return len(bytearray(2**30))  # within the test's cap, so only the sandbox can stop it


def fills_scratch():
    from pathlib import Path

    with Path("large").open("wb") as file:
        while True:
            file.write(bytes(2**20))


def makes_files():
    from pathlib import Path

    for number in range(10**9):
        Path(str(number)).touch()


def returns_too_much():
    return "x" * 2**26


def returns_too_deep():
    value = []
    for _ in range(100_000):
        value = [value]
    return value


def prints():
    print("x" * 2**25)


def source_of(function):
    return inspect.getsource(function), function.__name__, [()]


note("defaults", attrs.asdict(Limits()))
for limits, programs in (
    (Limits(cpu_s=0.2), [spins]),
    (Limits(wall_s=0.2), [sleeps]),
    (Limits(memory_mb=512), [allocates]),
    (Limits(), [fills_scratch, makes_files, returns_too_much, returns_too_deep]),
):
    with Sandbox(limits=limits) as sandbox:
        for program in programs:
            note(program.__name__, sandbox.run(*source_of(program)).failure.kind)
with Sandbox() as sandbox:
    note("prints", len(sandbox.run(*source_of(prints)).output))
    note("long", sandbox.run("0\n" * 2**26, "build", [()]).failure.message)
finish()
