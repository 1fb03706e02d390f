"""IBM's account, devices and errors."""

import os
from collections.abc import Iterator

import attrs

from qassay import Invalid, setting
from qassay_kit_vendors import Machine, Options, Trouble, Vendor


@attrs.frozen(kw_only=True)
class IbmOptions(Options):
    qubits: tuple[int, ...] = setting(
        "The machine's qubits that stand for the circuit's 0, 1, 2 and so on. By default, its own.",
        default=(),
        min=0,
    )

    def __attrs_post_init__(self) -> None:
        if len(set(self.qubits)) != len(self.qubits):
            raise Invalid("names a qubit twice", "qubits")


class Ibm(Vendor):
    name = "ibm"
    devices = (
        "For example ibm:fake_manila or ibm:fake_torino, which are simulated on this computer; "
        "or one of your account's machines, such as ibm:ibm_torino, with --live."
    )
    login = (
        "Set QISKIT_IBM_TOKEN and QISKIT_IBM_INSTANCE, or save an account with "
        "QiskitRuntimeService.save_account."
    )
    options_type = IbmOptions

    def __init__(self) -> None:
        self._saved_tokens: list[str] = []

    def is_local(self, device: str) -> bool:
        return device.lower().startswith("fake_")

    def secrets(self) -> Iterator[str | None]:
        yield os.environ.get("QISKIT_IBM_TOKEN")
        yield from self._saved_tokens

    def connect(self, device: str, options: IbmOptions) -> Machine:
        from qassay_backend_ibm import _cloud, _local

        if self.is_local(device):
            return _local.LocalFake(device.lower(), options.qubits)
        self._saved_tokens = _cloud.saved_tokens()
        return _cloud.CloudMachine(_cloud.log_in(self.login), device.lower(), options.qubits)

    def trouble(self, error: Exception) -> Trouble:
        from qiskit_ibm_runtime.accounts import InvalidAccountError

        trouble = Trouble.of(error)
        # IBM Cloud answers an unknown key with 400. The SDK blames the key for an outage too.
        if isinstance(error, InvalidAccountError) and trouble is not Trouble.PASSING:
            return Trouble.CREDENTIAL
        return trouble
