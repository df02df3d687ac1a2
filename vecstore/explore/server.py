"""Serves the explorer on loopback."""

import logging
import secrets
import socket
import warnings
import webbrowser
from contextlib import ExitStack
from threading import Thread
from typing import Self

from vecstore.api.store import connect
from vecstore.errors import ArgumentError, UnsupportedError, VecstoreWarning

try:
    import waitress

    from vecstore.charts.about import about
    from vecstore.charts.files import vega_script
    from vecstore.explore.app import create_app
except ModuleNotFoundError as error:
    raise UnsupportedError(
        f"the explorer needs {error.name}", "Install the extra plot. In a checkout: pip install '.[plot]'"
    ) from error

_HOST = "127.0.0.1"


class Explorer:
    """Listens from the moment it is made. Only those who know `address` get answers."""

    def __init__(self, url: str | None = None, corpus: str | None = None, port: int = 0) -> None:
        with ExitStack() as stack:
            store = stack.enter_context(connect(url))
            if corpus is not None:
                about(store.corpus(corpus))
            try:
                listener = stack.enter_context(socket.create_server((_HOST, port)))
            except OSError as error:
                raise ArgumentError(
                    f"cannot listen on port {port}: {error.strerror}", "Leave --port out to take a free one."
                ) from error
            secret, ticket = secrets.token_urlsafe(18), secrets.token_urlsafe(18)
            app = create_app(store.database, corpus, secret, ticket)
            self._server = waitress.create_server(app, sockets=[listener], threads=6, ident="vecstore")
            origin = f"http://{_HOST}:{listener.getsockname()[1]}"
            self.address, self._entrance = f"{origin}/{secret}/", f"{origin}/enter/{ticket}"
            self._resources = stack.pop_all()

    def open_browser(self) -> None:
        """Other users can read a browser's command line, so it gets an address that works once."""
        Thread(target=webbrowser.open, args=[self._entrance], daemon=True).start()

    def serve(self) -> None:
        """Until Ctrl+C."""
        # The page shows the warnings, and a short queue is no news.
        warnings.simplefilter("ignore", VecstoreWarning)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        # Bundling the script takes a second, which is best spent while the browser starts.
        vega_script()
        self._server.run()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.close()
        self._resources.close()
