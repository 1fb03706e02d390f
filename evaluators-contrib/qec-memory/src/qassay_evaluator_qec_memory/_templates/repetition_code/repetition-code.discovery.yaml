schema: 2
type: discovery
name: repetition-code
description: Schedule the checks of a repetition-code memory for the lowest logical error.
program: repetition_code.py
evaluator:
  kind: qec_memory
  config:
    distances: [3, 5]
    max_qubits: 9 # what distance 5 needs
    noise: { model: uniform, p: 0.02 } # high, so that errors are seen at both distances
    shots: { max: 200000, max_errors: 1000 }
search:
  islands: 2
  generations: 20
  candidates_per_generation: 8
  archive: { descriptors: [qubits, two_qubit_gates_per_round], bins: [8, 8] }
  early_stop_patience: 10
mutator:
  kind: hybrid
budget:
  max_evaluations: 150
  max_llm_calls: 120
  max_wall_minutes: 90
confirm: { seeds: 8 }
seed: 7
