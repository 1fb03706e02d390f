# Three claims about one shallow family. Test them with: qassay conjecture test FILE
conjectures:
  - statement: A shallow brick wall keeps its gradients when the observable is local.
    feature_predicate:
      all:
        - { feature: light_cone_qubits, op: "<=", value: 8 }
    prediction: { quantity: beta_upper95, op: "<", value: 0.1 }
    test_family:
      rotation_axes: [x, y]
      entangler: cz
      pattern: brick
      layers: 4
      observable: preset:local_z
    n_range: [8, 128]
    circuits: 8
    points: 5

  - statement: It keeps them when the observable is global, too.
    prediction: { quantity: beta_upper95, op: "<", value: 0.1 }
    test_family:
      rotation_axes: [x, y]
      entangler: cz
      pattern: brick
      layers: 4
      observable: preset:global_z

  # The fitted intervals hold zero, so they cannot settle this one.
  - statement: With the local observable, the gradients even grow with size.
    prediction: { quantity: beta_upper95, op: "<", value: 0 }
    test_family:
      rotation_axes: [x, y]
      entangler: cz
      pattern: brick
      layers: 4
      observable: preset:local_z
