"""CLEVR: cubes, spheres and cylinders on a floor."""
