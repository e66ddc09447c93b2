"""Reads files of rows: documents, claims and fact-checks, in CSV, JSON or a workbook."""
