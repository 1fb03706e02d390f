"""From an address to its page."""

import logging
from collections.abc import Callable

from qassay import QassayError
from qassay_viewer._address import Address
from qassay_viewer._folder import Kind
from qassay_viewer._index import index_page
from qassay_viewer._lab.campaign import campaign_page
from qassay_viewer._lab.trial import trial_page
from qassay_viewer._page import Page, render
from qassay_viewer._search.pages import run_page
from qassay_viewer._site import Site

_PAGES: dict[Kind, Callable[[Site, Address], Page | str]] = {
    "run": run_page,
    "trial": trial_page,
    "campaign": campaign_page,
    "folder": index_page,
}


def content(site: Site, address: Address) -> str:
    """A page's HTML, or a download's text. What cannot be shown becomes a page that says so."""
    try:
        page = _PAGES[site.folder.locate(address.at)[1]](site, address)
        return page if isinstance(page, str) else render(page, site, address)
    except QassayError as error:
        problem = str(error)
    except Exception as error:
        logging.getLogger("qassay.viewer").debug("%s failed", address, exc_info=True)
        problem = (
            f"Its files are damaged, or the viewer is at fault. {type(error).__name__}: {error}"
        )
    back = [("Back to its first page", address.link())] if address.tab else []
    failure = Page(
        template="page", title="This page cannot be shown", parents=back, problems=[problem]
    )
    return render(failure, site, address)
