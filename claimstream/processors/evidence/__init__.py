"""The stages `index` and `revisit`, which take a new document in."""
