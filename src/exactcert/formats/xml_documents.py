"""XML that other tools wrote, read without expanding entities or opening anything else."""

from pathlib import Path
from xml.etree import ElementTree

from exactcert.formats.files import MOST_DOCUMENT_BYTES, read_utf8
from exactcert.spec.types.errors import InputError


class _WithoutDoctype(ElementTree.TreeBuilder):
    """Only a document type can declare entities, so both kinds of attack need one."""

    def doctype(self, name: str, public_id: str | None, system: str | None) -> None:
        raise InputError("it has a DOCTYPE, which is not read; test reports have none")


def read_xml(path: Path) -> ElementTree.Element:
    """The root element."""
    parser = ElementTree.XMLParser(target=_WithoutDoctype())
    try:
        return ElementTree.fromstring(
            read_utf8(path, MOST_DOCUMENT_BYTES).decode().lstrip(), parser
        )
    except ElementTree.ParseError as error:
        raise InputError(f"invalid XML: {error}") from None
