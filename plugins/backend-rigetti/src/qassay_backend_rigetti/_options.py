"""What `--backend-option` may set."""

import attrs

from qassay import Invalid, setting
from qassay_kit_vendors import Options


@attrs.frozen(kw_only=True)
class BraketOptions(Options):
    min_shots: int = setting(
        "The fewest shots of a circuit. With max_shots, it caps Braket's fees for each task.",
        default=100,
        min=1,
    )
    bucket: str | None = setting(
        "The S3 bucket that results go to. By default Braket's own, which is made if need be.",
        default=None,
    )
    qubits: tuple[int, ...] = setting(
        "The machine's qubits that stand for a circuit's 0, 1 and so on. By default, all.",
        default=(),
        items=(0, 1000),
    )

    def __attrs_post_init__(self) -> None:
        if len(set(self.qubits)) < len(self.qubits):
            raise Invalid("names a qubit twice", "qubits")
