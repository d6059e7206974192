"""MNIST Dialog: a 4x4 grid of coloured handwritten digits. It uses public names and util alone."""
