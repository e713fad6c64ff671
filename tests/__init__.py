"""Black-box tests of the built program, whose path is in the variable SONDE."""
