"""A model's settings as text, by which a resumed run is known to be the same."""

import json
import re

from chameleon.storage.settings import UnstorableError
from streaming.base import StreamClusterer
from streaming.checkpoint.settings import stored_settings


def settings_text(model: StreamClusterer) -> str:
    """Text that is the same for the same settings, in any process."""
    try:
        settings = stored_settings().to_json(model.get_params(deep=False))
        return f"{type(model).__name__} {json.dumps(settings)}"
    except UnstorableError:
        return re.sub(r" at 0x\w+", "", repr(model))


def respelled(text: str) -> str:
    """Stored settings as a checkpoint would read them, since releases name defaults differently."""
    name, _, stored = text.partition(" ")
    try:
        settings = stored_settings().from_json(json.loads(stored))
    except (ValueError, TypeError, KeyError):  # a custom model's repr, or unknown settings
        return text
    return f"{name} {json.dumps(stored_settings().to_json(settings))}"
