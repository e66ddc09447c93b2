"""The `claimstream` command. `main` declares it; the other modules load only when they run."""
