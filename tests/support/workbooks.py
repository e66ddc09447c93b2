"""Writes the least that makes an XLSX file."""

import io
import zipfile
from xml.sax.saxutils import escape

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _cell(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c r="{place}"><v>{value}</v></c>'


def workbook(**sheets):
    """Each sheet is a list of rows, of text and numbers."""
    data, listed, related = io.BytesIO(), "", ""
    with zipfile.ZipFile(data, "w") as files:
        for n, (name, rows) in enumerate(sheets.items(), start=1):
            body = "".join(
                f'<row r="{r}">'
                + "".join(_cell(f"{chr(65 + c)}{r}", value) for c, value in enumerate(row))
                + "</row>"
                for r, row in enumerate(rows, start=1)
            )
            sheet = f"<worksheet {_MAIN}><sheetData>{body}</sheetData></worksheet>"
            files.writestr(f"xl/worksheets/sheet{n}.xml", sheet)
            listed += f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
            related += (
                f'<Relationship Id="r{n}" Type="{_RELATIONS}/worksheet" '
                f'Target="worksheets/sheet{n}.xml"/>'
            )
        book = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>'
        files.writestr("xl/workbook.xml", book)
        files.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{related}</Relationships>")
        own = f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
        files.writestr("_rels/.rels", f"<Relationships>{own}</Relationships>")
    return data.getvalue()
