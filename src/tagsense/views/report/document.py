"""Put the page together: one file, whose policy lets nothing run or load but its own code."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

_STYLES = "vendor/uPlot.min frame views"
# The scripts share one scope, and run in this order.
_SCRIPTS = (
    "vendor/uPlot.iife.min dom data address downloads camera labels map search charts neighbourhood card "
    "table groups trends corpus app"
)


def document(overview: dict[str, Any], cards: dict[str, Any] | None) -> str:
    """With no `cards`, the page asks its server for them."""
    style = _joined(_STYLES, "css")
    script = f"/* uPlot: {_joined('vendor/uPlot', 'LICENSE')} */\n{_joined(_SCRIPTS, 'js')}"
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template(_joined("page", "html")).substitute(
        policy=policy if cards else f"{policy}; connect-src 'self'",
        style=style,
        script=script,
        overview=_inert_json(overview | {"served": not cards}),
        cards=_inert_json(cards),
    )


def _joined(names: str, ending: str) -> str:
    assets = files("tagsense.views.report") / "assets"
    return "\n".join((assets / f"{name}.{ending}").read_text(encoding="utf-8") for name in names.split())


def _digest(code: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()


def _inert_json(value: Any) -> str:
    """With no `<` in it, no text can close its element or open a comment."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")
