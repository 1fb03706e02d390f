"""Where a page is. One address serves as a link in the live viewer and as a key in a report."""

from urllib.parse import parse_qsl, urlencode

import attrs


@attrs.frozen
class Address:
    at: str = ""
    """A run, trial or campaign, by its path inside the viewer's folder."""
    tab: str = ""
    id: str = ""

    @classmethod
    def parse(cls, query: str) -> "Address":
        parts = dict(parse_qsl(query, errors="surrogateescape"))
        return cls(parts.get("at", ""), parts.get("tab", ""), parts.get("id", ""))

    def __str__(self) -> str:
        return _query(at=self.at, tab=self.tab, id=self.id)

    def link(self, tab: str = "", id: str = "", **where: str) -> str:
        """To another page of the same thing. `where` filters its tables, by column and cell."""
        filters = {f"where.{column}": cell for column, cell in where.items()}
        return "#" + _query(at=self.at, tab=tab, id=id, **filters)


def _query(**parts: str) -> str:
    given = {name: value for name, value in parts.items() if value}
    return urlencode(given, safe="/", errors="surrogateescape")
