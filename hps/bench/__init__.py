"""Benchmarks."""

from hps.bench.benchmarks import clevr, clevr_dialog, mnist_dialog
from hps.bench.report import Report
from hps.bench.task import Options

__all__ = ["Options", "Report", "clevr", "clevr_dialog", "mnist_dialog"]
