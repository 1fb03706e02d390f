schema: 2
type: discovery
name: tfim-ansatz
description: Come nearer to the ground state of the critical Ising chain, with few parameters.
program: tfim_ansatz.py
evaluator:
  kind: vqe_ground_state
  config:
    hamiltonian: { kind: tfim, n_qubits: 6, h: 1.0 }
    max_parameters: 64
search:
  islands: 3
  generations: 20
  candidates_per_generation: 12
  archive: { descriptors: [parameters, two_qubit_gates], bins: [16, 16] }
  migration_interval: 5
  early_stop_patience: 10
mutator:
  kind: hybrid
budget:
  max_evaluations: 200
  max_llm_calls: 160
  max_wall_minutes: 90
confirm: { seeds: 5 }
seed: 7
