def build(size):
    # EVOLVE-BLOCK-START
    numbers = [1] * size
    # EVOLVE-BLOCK-END
    return list(numbers)
