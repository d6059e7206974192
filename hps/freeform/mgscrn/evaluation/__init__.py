"""Ranking answers, and scoring the ranks."""
