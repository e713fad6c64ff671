"""How sources are read and profiled, seen through the command line."""
