schema: 2
type: discovery
name: ansatz-search
description: Reach the ground energy to within a target error with as few two-qubit gates as possible.
program: ansatz.py
evaluator:
  kind: vqe_ground_state
  config:
    # For your own: { kind: pauli, file: hamiltonian.txt }
    hamiltonian: { kind: tfim, n_qubits: 6 }
    target_error: 1e-3
    cost: two_qubit_gates
    max_parameters: 1024
    # A product state has no gradient at all on some Hamiltonians, and the seed must be scored.
    trainability_prefilter: { enabled: false }
evaluation: { cascade: false }
search:
  islands: 2
  generations: 200
  candidates_per_generation: 4
  archive: { descriptors: [two_qubit_gates, parameters], bins: [64, 8] }
  migration_interval: 5
  early_stop_patience: 24
mutator:
  kind: circuit
budget:
  max_evaluations: 1000
  max_wall_minutes: 30
confirm: { seeds: 3 }
seed: 7
