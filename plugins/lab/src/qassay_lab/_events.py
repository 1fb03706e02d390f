"""What a certification or a campaign tells its observers."""

import attrs


@attrs.frozen
class Progress:
    done: int
    total: int
    text: str
    """What has just happened."""
