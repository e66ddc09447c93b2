"""Which value the sources give for an attribute."""
