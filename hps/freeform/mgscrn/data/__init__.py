"""VisDial's files, and the features of its pictures."""
