"""From words placed on a page to text in reading order. Pure functions, for PDFs and for OCR."""
