"""The cheapest program that a search can still improve."""


def build():
    # EVOLVE-BLOCK-START
    x = 1.5
    y = 2.5
    # EVOLVE-BLOCK-END
    return [x, y]
