"""Benchmarks."""

from hps.bench.report import Report
from hps.bench.runner import clevr_dialog

__all__ = ["Report", "clevr_dialog"]
