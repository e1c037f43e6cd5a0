# Stands in for the generated exceptions, so that this tree type-checks as it is.
