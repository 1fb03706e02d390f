schema: 2
type: discovery
name: frontier
description: Find an ansatz that stays trainable as it grows, yet is costly to simulate exactly.
program: frontier.py
evaluator:
  kind: trainability_frontier
  config:
    qubits: [8, 16, 32, 64]
    n_layers: 4
    observable: preset:local_z
    estimation: { max_frontier: 200000, time_budget_s: 5 }
search:
  islands: 3
  generations: 20
  candidates_per_generation: 8
  archive: { descriptors: [light_cone_qubits, two_qubit_gates_per_layer], bins: [32, 16] }
  migration_interval: 5
  early_stop_patience: 10
mutator:
  kind: hybrid
budget:
  max_evaluations: 150
  max_llm_calls: 120
  max_wall_minutes: 90
confirm: { seeds: 3 }
seed: 7
