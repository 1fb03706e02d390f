schema: 2
type: discovery
name: state-search
description: Prepare the target state exactly, with as few two-qubit gates as possible.
program: product_state.py
evaluator:
  kind: state_synthesis
  config:
    target: { kind: w, n_qubits: 5 }
    fidelity_threshold: 1
    cost_weight: 0.005
    max_parameters: 1024
    optimize_parameters: { restarts: 2 }
search:
  islands: 2
  generations: 200
  candidates_per_generation: 4
  archive: { descriptors: [two_qubit_gates, depth], bins: [64, 8] }
  migration_interval: 5
  early_stop_patience: 24
evaluation: { cascade: false }
mutator:
  kind: circuit
budget:
  max_evaluations: 1000
  max_wall_minutes: 30
  max_concurrent_evaluations: 4
confirm: { seeds: 3 }
seed: 7
