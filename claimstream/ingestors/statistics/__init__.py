"""Reads a statistical table, in the shapes in which offices publish them, into series.

`sources` fetches the file, `grid` splits it into cells, `layout` finds the columns, `cells` and
`labels` interpret them, and `reading` builds the table.

It may import the rest of `ingestors` and the layers below, such as `net`, `rules` and `text`.
"""
