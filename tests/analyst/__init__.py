"""The built-in analyst: its statistics, what it takes a table to mean, and its report in a browser."""
