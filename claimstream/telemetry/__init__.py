"""What a process tells of its own work: logs, traces and timings."""
