"""Plumbing: files, pictures, devices, checkpoints and torchrun."""
