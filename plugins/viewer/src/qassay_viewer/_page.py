"""A page, and its way to HTML. Everything is escaped unless it is made `Markup` here."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from qassay_viewer import _wording
from qassay_viewer._address import Address
from qassay_viewer._shell import unwanted_styles
from qassay_viewer._site import Site

MAX_PROBLEMS = 8
# A task's text comes from the trial's log, so it may load nothing and lead nowhere.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference"])
)


@attrs.frozen(kw_only=True)
class Page:
    template: str
    title: str
    subtitle: str = ""
    state: str = ""
    """A status or an outcome, shown beside the title."""
    parents: Sequence[tuple[str, str]] = ()
    """Labels and links, from the outside in."""
    tabs: Mapping[str, str] = attrs.Factory(dict)
    """Labels, by their part of the address."""
    tab: str = ""
    problems: Sequence[str] = ()
    context: Mapping[str, Any] = attrs.Factory(dict)

    def showing(self, template: str, **context: Any) -> "Page":
        return attrs.evolve(self, template=template, context={**self.context, **context})


def render(page: Page, site: Site, address: Address) -> str:
    problems = [site.folder.relative(text) for text in page.problems[:MAX_PROBLEMS]]
    if (more := len(page.problems) - MAX_PROBLEMS) > 0:
        problems.append(f"And {more:,} more.")
    text = TEMPLATES.get_template(f"{page.template}.html").render(
        page=page, problems=problems, live=site.live, here=address, **page.context
    )
    return text.encode(errors="backslashreplace").decode()  # JSON can hold half a surrogate pair


def _markdown(text: str) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the security policy forbids
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _embedded(value: object) -> Markup:
    """JSON that cannot end the script element which holds it."""
    text = json.dumps(value, allow_nan=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qassay_viewer"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["unwanted_styles"] = unwanted_styles
TEMPLATES.filters |= {
    "markdown": _markdown,
    "embedded": _embedded,
    "number": _wording.number,
    "estimate": _wording.estimate,
    "duration": _wording.duration,
    "moment": _wording.moment,
    "dollars": _wording.dollars,
    "words": _wording.words,
    "counted": _wording.counted,
    "data": _wording.data,
    "tone": _wording.tone,
}
