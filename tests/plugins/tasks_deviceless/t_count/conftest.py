import pytest
from qiskit import qasm2
from qiskit.quantum_info import Operator

from qassay_lab import Refused, open_trial


@pytest.fixture
def operator_of():
    """Qiskit's reading of the text, as a matrix."""

    def read(text):
        return Operator(qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS))

    return read


@pytest.fixture
def submit(tmp_path):
    """Runs a trial that answers with `edit(given text)`. Returns the verdict and the reasons."""

    def run(edit, seed=1):
        refusal = ""
        with open_trial("t-count-race", seed=seed, out=tmp_path) as trial:
            answer = {"qasm": edit(trial.instance.given["qasm"])}
            try:
                trial.lab.call("submit_final_answer", {"answer": answer})
            except Refused as refused:
                refusal = str(refused)
        failed = [check.detail for check in trial.verdict.checks if check.status == "failed"]
        return trial.verdict, refusal or " ".join(failed)

    return run
