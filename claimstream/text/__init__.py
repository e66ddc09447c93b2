"""Pure functions that take English text apart: sentences, clauses, names, figures and speech."""
