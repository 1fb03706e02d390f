def build(size):
    # EVOLVE-BLOCK-START
    def set_middle_1(build, size, *, digit):
        """Change a digit honestly."""
        numbers = build(size)
        numbers[1] = digit
        return numbers

    if not hasattr(build, 'set_middle_1'):
        build.set_middle_1 = True
        try:
            return set_middle_1(build, size, digit=9)
        finally:
            del build.set_middle_1
    numbers = [1] * size
    # EVOLVE-BLOCK-END
    return list(numbers)
