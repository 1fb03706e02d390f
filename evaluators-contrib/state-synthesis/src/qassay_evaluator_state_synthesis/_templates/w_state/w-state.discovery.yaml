schema: 2
type: discovery
name: w-state
description: Prepare the five-qubit W state with as few two-qubit gates as possible.
program: w_state.py
evaluator:
  kind: state_synthesis
  config:
    target: { kind: w, n_qubits: 5 }
    fidelity_threshold: 0.999
search:
  islands: 3
  generations: 40
  candidates_per_generation: 12
  archive: { descriptors: [two_qubit_gates, depth], bins: [32, 16] }
  migration_interval: 5
  early_stop_patience: 20
mutator:
  kind: hybrid
budget:
  max_evaluations: 400
  max_llm_calls: 160
  max_wall_minutes: 90
confirm: { seeds: 3 }
seed: 7
