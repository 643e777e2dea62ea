"""--window: the same pages in a desktop window."""

import logging
import os
import signal
import sys

from plan_council.core.errors import UsageError, needs_extra


def show_window(url: str) -> None:
    """Returns once the window is closed."""
    with needs_extra("window", "--window"):
        import webview

    # With no display, Qt aborts the whole process.
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise UsageError("--window needs a display: set DISPLAY.")
    logging.getLogger("pywebview").setLevel(logging.CRITICAL)  # It logs a traceback for each toolkit that it lacks.
    webview.settings["ALLOW_DOWNLOADS"] = True
    webview.create_window("plan-council", url, width=1360, height=880, min_size=(380, 480), text_select=True)
    for number in signal.valid_signals() - {signal.SIGINT}:
        # A toolkit's loop swallows the KeyboardInterrupt that these raise, and ends only on SIGINT.
        if signal.getsignal(number) is signal.default_int_handler:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        webview.start()
    except webview.WebViewException as error:
        raise UsageError(f"No window can be opened: {error}") from error
