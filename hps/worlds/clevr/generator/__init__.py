"""Our own CLEVR-like data: a ray tracer for pictures, and a generator of dialogs."""
