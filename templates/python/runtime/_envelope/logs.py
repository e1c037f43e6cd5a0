"""The package's logger, and exceptions that are fit for it."""

import logging
import traceback

from .._tables.contract import NAME
from .redact import redact

log = logging.getLogger(NAME)


class RedactedTraceback(Exception):
    """Stands in a log record for an exception whose text holds a secret."""


def redacted_exception(exception: BaseException, context: object = None) -> BaseException:
    """An exception to log as `exc_info`: itself, or its traceback as text without the secrets.

    The secrets in `context`, which is JSON data, are also hidden where the traceback repeats them.
    """
    text = "".join(traceback.format_exception(exception)).rstrip()
    redacted = redact({"context": context, "text": text})["text"]
    return exception if redacted == text else RedactedTraceback(f"\n{redacted}")
