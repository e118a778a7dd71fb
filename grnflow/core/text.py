"""Bytes to text."""

import logging

from bs4.dammit import UnicodeDammit

from grnflow.errors import UserError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # the error below says it better


def decode(data: bytes, label: str) -> str:
    """The text of a file that a person saved, without its byte order mark."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if decoded.unicode_markup and decoded.contains_replacement_characters:
        raise UserError(f"{label} is not a text file. Save it as UTF-8 text.")
    return decoded.unicode_markup or ""
