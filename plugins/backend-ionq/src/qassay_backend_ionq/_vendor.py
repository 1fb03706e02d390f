"""IonQ's account, devices and errors."""

import attrs

from qassay import InputError, MissingError, setting
from qassay_kit_vendors import Machine, Options, Trouble, Vendor


@attrs.frozen(kw_only=True)
class IonqOptions(Options):
    min_shots: int = setting(
        "The fewest shots of a circuit. With max_shots, it caps the jobs, each of which is priced.",
        default=100,
        min=1,
    )
    noise_model: str = setting(
        "For ionq:simulator, the machine whose noise it imitates, such as forte-1.",
        default="ideal",
        length=100,
    )


class Ionq(Vendor):
    name = "ionq"
    devices = (
        "For example ionq:qpu.forte-1, or ionq:simulator, which also runs in IonQ's cloud. "
        "Both need --live."
    )
    login = "Set IONQ_API_KEY to a key from IonQ's cloud console."
    options_type = IonqOptions

    def __init__(self) -> None:
        self._key = ""

    def secrets(self) -> list[str]:
        return [self._key]

    def connect(self, device: str, options: IonqOptions) -> Machine:
        from qiskit_ionq.helpers import resolve_credentials

        from qassay_backend_ionq._api import Api
        from qassay_backend_ionq._machine import SIMULATOR, IonqMachine

        device = device.lower().removeprefix("ionq_")
        if device != SIMULATOR:
            device = "qpu." + device.removeprefix("qpu.")
            if options.noise_model != "ideal":
                raise InputError(f"--backend-option noise_model is only for ionq:{SIMULATOR}.")
        account = resolve_credentials()
        self._key = (account["token"] or "").strip()
        if not self._key:
            raise MissingError("There is no credential for IonQ.", self.login)
        return IonqMachine(Api(self._key, account["url"]), device, options.noise_model.lower())

    def trouble(self, error: Exception) -> Trouble:
        from qiskit_ionq.exceptions import IonQRetriableError

        return Trouble.PASSING if isinstance(error, IonQRetriableError) else Trouble.of(error)
