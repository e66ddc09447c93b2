"""Turns words placed on a page into text in reading order, for PDFs and for OCR.

`shapes` has the types; `columns`, `grids`, `forms` and `paragraphs` each recover one part of the
layout; `writing` produces the text. All are pure functions.
"""
