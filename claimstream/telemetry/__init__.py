"""What a process reports about its own work: JSON logs, OpenTelemetry traces and batch timings.

It may import only `rules`, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
