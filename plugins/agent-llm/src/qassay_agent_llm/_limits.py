"""The trial's clock, and the exception by which any part of the loop ends the trial."""

import time


class Ended(Exception):
    def __init__(self, ending: str, *, outage: str = "", out_of_money: bool = False) -> None:
        super().__init__(ending)
        self.ending = ending
        self.outage = outage
        self.out_of_money = out_of_money


class Clock:
    def __init__(self, limit_s: float) -> None:
        self.limit_s = limit_s
        self._start_s = time.monotonic()

    @property
    def used_s(self) -> float:
        return time.monotonic() - self._start_s

    def check(self) -> float:
        """The seconds that are left. Ends the trial if there are none."""
        left_s = self.limit_s - self.used_s
        if left_s <= 0:
            raise Ended("reached the time limit")
        return left_s
