"""Mutual information, pruned by the data-processing inequality."""

from grnflow.engines.aracne.engine import Aracne

__all__ = ["Aracne"]
