"""Everything that is settled before a trial begins."""

import attrs

from qassay import Backend, Bench, InputError, Invalid, MissingError, parse
from qassay_kit_gates import Circuits
from qassay_kit_vendors._backend import VendorBackend
from qassay_kit_vendors._line import Line, Stuck
from qassay_kit_vendors._vendor import Vendor

LOGIN_PATIENCE_S = 10.0
"""Short, because a person is watching and nothing has been paid for."""


def open_backend(bench: Bench, vendor: Vendor) -> Backend:
    """The backend for `--backend NAME:DEVICE`. A plugin's hook returns this."""
    if set(bench.qtype.actions.values()) != {Circuits}:
        raise InputError(
            f"The backend {vendor.name} runs circuits, and the qtype {bench.qtype_name} has "
            "actions of another kind.",
            "Choose a task on gate-processor, or the backend simulator, replay or instrument.",
        )
    device = bench.target.strip()
    if not device:
        raise InputError(f"Name a device: --backend {vendor.name}:DEVICE", vendor.devices)
    try:
        options = parse(vendor.options_type, dict(bench.options))
    except Invalid as error:
        raise InputError(f"--backend-option {error.cause}") from None
    if vendor.is_local(device) and "min_shots" not in map(str.lower, bench.options):
        options = attrs.evolve(options, min_shots=1)  # it charges nothing
    if options.min_shots > options.max_shots:
        raise InputError(
            f"max_shots is {options.max_shots:,}, less than min_shots, {options.min_shots:,}.",
            "Change either with --backend-option.",
        )
    if not (bench.may_send or vendor.is_local(device)):
        circuits = f", in at most {options.max_shots // options.min_shots:,} circuits"
        raise InputError(
            f"{vendor.name}:{device} is a vendor's service, which may charge your account. "
            "Nothing was sent.",
            f"Add --live to allow up to {options.max_shots:,} shots a trial"
            f"{circuits if options.min_shots > 1 else ''}. "
            "--backend-option max_shots=N sets another cap.",
        )
    line = Line(vendor, options)
    patience_s = min(options.patience_s, LOGIN_PATIENCE_S)
    try:
        machine = line.insist(lambda: vendor.connect(device, options), patience_s)
    except Stuck as stuck:
        raise MissingError(
            f"{vendor.name}:{device} could not be opened. {stuck}",
            f"Check the network and the vendor's status. {vendor.login}",
        ) from None
    needed = getattr(bench.qtype.spec(bench.device), "qubits", 0)
    if needed > machine.limits.qubits:
        raise InputError(
            f"This {bench.qtype_name} has {needed} qubits, and {vendor.name}:{device} has "
            f"{machine.limits.qubits}. No job was sent.",
            "Name a larger machine, or more of its qubits if an option chose them.",
        )
    return VendorBackend(f"{vendor.name}:{device}", bench.trial, machine, line)
