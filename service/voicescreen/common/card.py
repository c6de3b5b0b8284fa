"""A model's `card.md` as one self-contained page."""

import base64
import html
import re
from contextlib import suppress
from pathlib import Path

CARD_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

_FIGURE = re.compile(r'<img src="([\w-]+\.png)"')
_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1f2933; background: #fff;
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #e3e7eb; }
img { max-width: 100%; }
table { border-collapse: collapse; display: block; overflow-x: auto; font-size: 0.92rem;
        font-variant-numeric: tabular-nums; margin: 1rem 0; }
th, td { text-align: left; padding: 0.3rem 0.9rem 0.3rem 0; border-bottom: 1px solid #e3e7eb; }
blockquote { margin: 1rem 0; padding: 0.1rem 1rem; background: #fdf3e8;
             border-left: 4px solid #c8641b; }
"""


def read_card(folder: Path) -> dict[str, bytes]:
    """The card's files by name, as far as they are there. A later fit may replace them."""
    files = {}
    for path in (folder / "card.md", *folder.glob("*.png")):
        with suppress(OSError):
            files[path.name] = path.read_bytes()
    return files


def render_card(name: str, files: dict[str, bytes]) -> str:
    """Raises `KeyError` if a file is missing."""
    from markdown_it import MarkdownIt

    def embedded(figure: re.Match[str]) -> str:
        encoded = base64.b64encode(files[figure[1]]).decode()
        return f'<img src="data:image/png;base64,{encoded}"'

    text = files["card.md"].decode(errors="replace")
    body = _FIGURE.sub(embedded, MarkdownIt("js-default").render(text))  # raw HTML stays text
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Model card: {html.escape(name)}</title><style>{_STYLE}</style>"
        f"<main>{body}</main></html>"
    )
