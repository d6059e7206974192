"""Seeing a CLEVR-like picture. Imports torch."""
