"""The shapes that protocols and SDKs put around a result. Keys lack case and separators."""

from .._base.wrapper import Wrapper

# The first that fits is taken.
WRAPPERS: dict[str, Wrapper]

# The types of the content blocks that hold no text.
MEDIA_BLOCKS: list[str]

TEXT_BLOCK_KEYS: list[str]
