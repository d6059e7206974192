"""Training MGSCRN."""
