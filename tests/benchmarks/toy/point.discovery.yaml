schema: 2
program: point.py
evaluator: { kind: evaluator.py }
search: { generations: 1000000, candidates_per_generation: 12, early_stop_patience: 0 }
mutator: { kind: ast }
