"""Where a map's background comes from, if it is to have one."""

from dataclasses import dataclass
from urllib.parse import urlsplit

_NEED_A_REFERER = (".openstreetmap.org", ".osm.org")


@dataclass(frozen=True)
class Tiles:
    """A server of raster tiles, and the credit that its provider asks for.

    Parameters
    ----------
    url : str
        An http or https address with ``{z}``, ``{x}`` and ``{y}``. OpenStreetMap's own servers are
        refused: they require a Referer, which a page opened from a file does not send.
    """

    url: str
    attribution: str

    def __post_init__(self) -> None:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"the tiles' URL must start with https:// or http://: {self.url!r}")
        if f".{address.hostname.rstrip('.')}".endswith(_NEED_A_REFERER):
            raise ValueError(
                "OpenStreetMap's tile policy requires a Referer, which a page opened from a file "
                "does not send; use a provider that allows such pages, or your own server"
            )
        if not all(field in self.url for field in ("{z}", "{x}", "{y}")):
            raise ValueError(f"the tiles' URL must hold {{z}}, {{x}} and {{y}}: {self.url!r}")
        if "{s}" in self.url:
            raise ValueError("replace {s} in the tiles' URL with one subdomain, such as a")
        if not self.attribution.strip():
            raise ValueError("tiles need an attribution: the credit that their provider asks for")
