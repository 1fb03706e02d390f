"""What qtypes share: sweeps, size limits, shots, readout and fits."""

from qassay_kit_devices._draws import draw_clouds, log_uniform
from qassay_kit_devices._fitting import fit
from qassay_kit_devices._levels import neighbour_confusion, thermal_populations
from qassay_kit_devices._limits import limit_duration, limit_size, require_in_band
from qassay_kit_devices._shots import bits_of, iq_points, misread, record_of, sample
from qassay_kit_devices._specs import Span, require_in_span, require_within
from qassay_kit_devices._sweeps import (
    MOST_POINTS,
    BaseSweep,
    Swept,
    field_setting,
    shots_setting,
    sweeps_setting,
)

__all__ = [
    "MOST_POINTS",
    "BaseSweep",
    "Span",
    "Swept",
    "bits_of",
    "draw_clouds",
    "field_setting",
    "fit",
    "iq_points",
    "limit_duration",
    "limit_size",
    "log_uniform",
    "misread",
    "neighbour_confusion",
    "record_of",
    "require_in_band",
    "require_in_span",
    "require_within",
    "sample",
    "shots_setting",
    "sweeps_setting",
    "thermal_populations",
]
