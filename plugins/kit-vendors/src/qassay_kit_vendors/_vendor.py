"""What a vendor's plugin supplies. No method here retries, scrubs or asks for the opt-in."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import setting
from qassay_kit_vendors._trouble import Trouble

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@attrs.frozen(kw_only=True)
class Options:
    """What `--backend-option` may set. A vendor that has more subclasses this."""

    max_shots: int = setting("The most shots that one trial may run.", default=20_000, min=1)
    min_shots: int = setting(
        "The fewest shots of a circuit. With max_shots, it caps any fee for each circuit.",
        default=1,
        min=1,
    )
    backoff_s: float = setting(
        "The first pause after a rate limit or an outage. It doubles, up to 60 times this.",
        default=1.0,
        unit="s",
        above=0,
        max=60,
    )
    patience_s: float = setting(
        "How long to keep trying to hand a job over. Waiting for its result has no limit.",
        default=300.0,
        unit="s",
        min=0,
    )


@attrs.frozen(kw_only=True)
class Limits:
    """What a machine accepts in one of its own jobs."""

    qubits: int
    max_shots: int
    """Of each circuit."""
    min_shots: int = 1
    circuits: int = 1
    """An action with more circuits than this becomes several of the vendor's jobs."""
    total_shots: int | None = None
    """Of all circuits together."""


class Machine(Protocol):
    """One machine, after any login. Its methods let the SDK's exceptions through."""

    @property
    def source(self) -> str:
        """Where the shots come from. It says so if that is a fake, or if they are rebuilt."""

    @property
    def limits(self) -> Limits: ...

    def compile(self, circuit: "QuantumCircuit") -> Any:
        """The program to send, made locally with no gate cancelled or merged. Raises `Invalid`.

        The circuit has one register of qubits and one of bits, `c`. Its measurements come last.
        """

    def find(self, tag: str) -> str | None:
        """The id of the job that was sent with this tag, in whatever state, if there is one."""

    def send(self, tag: str, programs: Sequence[Any], shots: int) -> str:
        """Make one attempt to start one job, and return its id.

        The SDK must not repeat the request itself, because the first may have arrived. The tag
        has at most 63 letters, digits and hyphens.
        """

    def fetch(
        self, job_id: str, programs: Sequence[Any], shots: int
    ) -> Sequence[NDArray[np.bool_]] | None:
        """Each program's array of (shot, bit), where column k is `c[k]`; None while it waits.

        Raises `JobFailed` if the job failed or was cancelled. Another process may have sent it.
        """

    def cancel(self, job_id: str) -> None: ...


class Vendor(Protocol):
    """A vendor, before any contact. Subclass it for the defaults."""

    name: str
    """As in `--backend NAME:DEVICE`."""
    devices: str
    """What to type for DEVICE, as a sentence or two with examples."""
    login: str
    """Where the credential is read from, as advice for someone whose credential failed."""
    options_type: type[Options] = Options

    def is_local(self, device: str) -> bool:
        """Whether that is a fake in this process, which needs no opt-in."""
        return False

    def secrets(self) -> Iterable[str | None]:
        """The credentials in use, to be kept out of messages. Asked anew for each message."""
        ...

    def connect(self, device: str, options: Any) -> Machine:
        """Import the SDK and log in, so that a bad credential shows now.

        Raises `MissingError` if there is no credential, and `InputError` for an unknown device.
        """
        ...

    def trouble(self, error: Exception) -> Trouble:
        """What an exception from the SDK means."""
        return Trouble.of(error)
