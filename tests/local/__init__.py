"""The command line, with no cluster or database."""
