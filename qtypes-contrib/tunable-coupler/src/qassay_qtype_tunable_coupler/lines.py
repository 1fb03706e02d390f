"""From DAC samples to the flux at a loop: rounding, the line's poles, and slow noise."""

import attrs
import numpy as np
from scipy.special import ndtri

from qassay_qtype_tunable_coupler.actions import DAC_BITS, SAMPLE_NS
from qassay_qtype_tunable_coupler.device import FluxLine, Real

LARGEST_CODE = 2 ** (DAC_BITS - 1) - 1


def quantised(samples: Real) -> Real:
    return np.asarray(np.rint(samples * LARGEST_CODE) / LARGEST_CODE)


def at_rest(line: FluxLine, points: int) -> Real:
    """A line's memory, as (1 + poles, points): the DAC's output, then each pole's transient."""
    return np.zeros((1 + len(line.poles), points))


@attrs.frozen(eq=False)
class Signal:
    """What a line makes of some samples. It is exact between them, as each is a step."""

    line: FluxLine
    terms: Real
    """The line's memory as each sample begins, as (sample, 1 + poles, point)."""

    @classmethod
    def of(cls, line: FluxLine, samples: Real, memory: Real) -> "Signal":
        """`samples` is (sample, point), and follows whatever left that memory."""
        steps = np.diff(quantised(samples), axis=0, prepend=memory[:1])
        amplitudes = np.array([1.0, *(pole.amplitude for pole in line.poles)])
        terms = steps[:, None, :] * amplitudes[:, None]
        terms[0] += memory
        # A running sum that decays, by doubling the distance over which it has been taken.
        distance = 1
        while distance < len(terms):
            terms[distance:] += terms[:-distance] * _decay(line, np.array([distance * SAMPLE_NS]))
            distance *= 2
        return cls(line, terms)

    @property
    def memory(self) -> Real:
        """What is left when the last sample ends."""
        return np.asarray(self.terms[-1] * _decay(self.line, np.array([SAMPLE_NS]))[0])

    def flux_phi0(self, times_ns: Real) -> Real:
        """The flux that the samples bring, without the bias, as (time, point)."""
        index = np.minimum(times_ns / SAMPLE_NS + 1e-9, len(self.terms) - 1).astype(int)
        terms = self.terms[index] * _decay(self.line, times_ns - index * SAMPLE_NS)
        return np.asarray(self.line.full_scale_phi0 * terms.sum(axis=1))


def _decay(line: FluxLine, times_ns: Real) -> Real:
    rates = np.array([0.0, *(1 / pole.time_ns for pole in line.poles)])
    return np.asarray(np.exp(-np.outer(times_ns, rates))[:, :, None])


def draw_offsets(noise_phi0: float, groups: int, size: int, rng: np.random.Generator) -> Real:
    """Gaussian offsets of both loops, as (line, group, size), for an even size.

    Each group is stratified and comes in opposite pairs. A mean over it is then unbiased, and far
    nearer the mean over all offsets than that of so few independent draws.
    """
    half = size // 2
    strata = rng.permuted(np.broadcast_to(np.arange(half), (2, groups, half)), axis=2)
    quantiles = (strata + 1 - rng.random(strata.shape)) / size
    offsets = noise_phi0 * ndtri(quantiles) * rng.choice([-1, 1], strata.shape)
    return np.concatenate([offsets, -offsets], axis=2)
