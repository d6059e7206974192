"""The web demonstration."""
