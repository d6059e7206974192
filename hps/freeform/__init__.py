"""Backends for questions that the grammar or the CLEVR perception cannot handle."""
