"""The files that a release is made of."""
