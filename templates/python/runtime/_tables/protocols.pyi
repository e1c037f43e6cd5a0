"""What protocols and SDKs put around a result."""

from .._base.wrapper import Wrapper

# The first that fits is taken. Their keys lack case and separators.
WRAPPERS: dict[str, Wrapper]

# The types of the content blocks that hold no text.
MEDIA_BLOCKS: list[str]

TEXT_BLOCK_KEYS: list[str]

# The title of a problem document, by its HTTP status.
STATUS_TITLES: dict[str, str]
