"""The text of a file: unpacked if it is compressed, and as tab-separated lines if a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from xopen import xopen

from grnflow.core.text import decode
from grnflow.errors import UserError, suggest
from grnflow.inputs.budget import afford
from grnflow.recipe.files import File

_CHUNK_BYTES = 1 << 22
_COPIES = 3  # as bytes, as text and as lines
_LINE_BYTES = 120
_GEO_METADATA = re.compile(r"^!.*", re.MULTILINE)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_IMPOSTORS = {
    (b"version https://git-lfs",): "a Git LFS pointer, not the data. Run git lfs pull.",
    (b"<!doctype html", b"<html"): "a web page, not a table. Download the raw file.",
    (b"%%matrixmarket",): "one part of a 10x matrix. Give the folder that holds it.",
    (b"x\n\0\0", b"rdx"): "an R data file. Save the table with write.csv.",
    (b"{\\rtf", b"%pdf"): "a formatted document. Save it as plain text.",
}


def read_text(file: File) -> tuple[str, str | None]:
    """The text, with `\\n` between lines, and the name of the sheet if it came from a workbook."""
    data = read_bytes(file)
    if data.startswith(_WORKBOOKS):
        return _sheet_text(data, file)
    if file.sheet:
        raise UserError(f"{file.label} is not a workbook, so it has no sheets. Remove sheet.")
    for openings, nature in _IMPOSTORS.items():
        if data[:100].lstrip().lower().startswith(openings):
            raise UserError(f"{file.label} is {nature}")
    text = decode(data, file.label).replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
        if "\n!" in text:  # GEO keeps the carriage returns in what its submitters paste
            text = _GEO_METADATA.sub(lambda line: line[0].replace("\r", " "), text)
        text = text.replace("\r", "\n")
    return text, None


def read_bytes(file: File) -> bytes:
    """The content, unpacked. It is refused as soon as it outgrows the memory budget."""
    if file.local.is_dir():
        raise UserError(f"{file.label} is a folder. Name a file in it.")
    afford(_COPIES * file.local.stat().st_size, file.label)
    chunks, needed = [], 0
    for chunk in _chunks(file):
        needed += _COPIES * len(chunk) + _LINE_BYTES * _lines_in(chunk)
        afford(needed, file.label)
        chunks.append(chunk)
    return b"".join(chunks)


def _lines_in(chunk: bytes) -> int:
    return chunk.count(b"\n") or chunk.count(b"\r")


def _chunks(file: File) -> Iterator[bytes]:
    try:
        source = file.local.open("rb")
    except OSError as error:
        raise UserError(f"{file.label} cannot be read: {error.strerror}.") from error
    size = max(file.local.stat().st_size, _CHUNK_BYTES)  # a plain file comes in one piece
    # Opened again without its name, so that the content decides: browsers unpack, and keep `.gz`.
    with source, open(source.fileno(), "rb", closefd=False) as nameless:
        try:
            with xopen(nameless, "rb", threads=0) as stream:
                while chunk := stream.read(size):
                    yield chunk
        except Exception as error:  # each codec has its own class of errors
            raise UserError(
                f"{file.label} is truncated or damaged ({error}). Download or copy it again."
            ) from error


def _sheet_text(data: bytes, file: File) -> tuple[str, str]:
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        afford(_COPIES * sum(part.file_size for part in archive.infolist()), file.label)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in _named_sheets(book.sheet_names, file)
        }
    except CalamineError as error:
        raise UserError(
            f"{file.label} is damaged, or is an archive and not a workbook ({error}). "
            "Save it again, or unpack it."
        ) from error
    name = _largest_sheet(sheets, file)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([_as_typed(cell) for cell in row] for row in sheets[name])
    return text.getvalue(), name


def _named_sheets(names: list[str], file: File) -> list[str]:
    if file.sheet is None:
        return names
    known = {str(number): name for number, name in enumerate(names, 1)} | {n: n for n in names}
    if file.sheet not in known:
        raise UserError(f"{file.label} has no sheet '{file.sheet}'. {suggest(file.sheet, names)}")
    return [known[file.sheet]]


def _largest_sheet(sheets: dict[str, list[list[Any]]], file: File) -> str:
    """The sheet that dwarfs the others, which are then legends and notes."""
    sizes = {name: sum(len(row) - row.count("") for row in rows) for name, rows in sheets.items()}
    largest = max(sizes, key=sizes.__getitem__)
    rivals = [name for name, size in sizes.items() if size > max(4, sizes[largest] / 10)]
    if len(rivals) > 1:
        raise UserError(
            f"{file.label} has tables on the sheets {', '.join(rivals)}. "
            f"Choose one: {{path: {file.label}, sheet: {largest}}}."
        )
    return largest


def _as_typed(cell: Any) -> Any:
    """A workbook stores the id 7157 as 7157.0, and TRUE as a truth value."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
