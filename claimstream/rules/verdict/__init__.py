"""From the evidence that was read to a verdict, its revisions and a report.

Start at `finding.decide`, which turns a dossier into a finding. `revision` makes a finding the next
revision of a verdict, and `report` sums up an article. Like all rules, these do no I/O, and may
import only other rules, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
