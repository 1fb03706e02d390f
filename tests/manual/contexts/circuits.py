from qiskit.quantum_info import SparsePauliOp

operator = SparsePauliOp(["II", "IZ", "XX"], [-1, 0.4, 0.2])
