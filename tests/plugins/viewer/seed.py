def build():
    # EVOLVE-BLOCK-START
    return [1, 2]
    # EVOLVE-BLOCK-END
