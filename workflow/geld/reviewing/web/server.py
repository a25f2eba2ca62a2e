"""The local server of `geld review`."""

import errno
import json
import secrets
import socket
import threading
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

import uvicorn
from pydantic import ConfigDict, ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from geld.base.errors import GeldError
from geld.reviewing.rows.pictures import suffix
from geld.reviewing.session.session import ReviewSession
from geld.reviewing.web.calls import CALLS, UNLOCKED
from geld.reviewing.web.guard import Guard
from geld.reviewing.web.templating import apply_command, render_page

_SIDES = {"small": 384, "large": 1600}


class Site:
    """The review of a folder, which follows each new `geld score` there."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._stamp, self._session = self._summary_stamp(), ReviewSession(folder)
        checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
        self._calls = {name: checked(call) for name, call in CALLS.items()}
        self._details: tuple[object, str] = (None, "")

    @property
    def session(self) -> ReviewSession:
        with self._lock:
            # During a run the files come and go, and the last results serve until it has ended.
            if (stamp := self._summary_stamp()) not in (None, self._stamp):
                with suppress(GeldError):
                    self._stamp, self._session = stamp, ReviewSession(self._folder)
                    self._session.learn()
            return self._session

    def app(self, token: str) -> ASGIApp:
        routes = [
            Route("/", self._page),
            Route("/details", self._details_page),
            Route("/images/{row:int}/{size}", self._image),
            Route("/calls/{name}", self._call, methods=["POST"]),
        ]
        return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token)

    def _summary_stamp(self) -> int | None:
        with suppress(OSError):
            return (self._folder / "summary.json").stat().st_mtime_ns
        return None

    def _page(self, _: Request) -> Response:
        return HTMLResponse(render_page(self.session.results, {}))

    def _details_page(self, _: Request) -> Response:
        from geld.reviewing.web.details import render_details  # Matplotlib takes a second.

        ranking = self.session.learning.ranking
        with _DRAWING:
            if self._details[0] is not ranking:
                self._details = ranking, render_details(ranking.scores, ranking.summary)
            return HTMLResponse(self._details[1])

    def _image(self, request: Request) -> Response:
        catalogue, row = self.session.catalogue, request.path_params["row"]
        side, pictures = _SIDES.get(request.path_params["size"]), catalogue.pictures
        if not (side and pictures and row < len(catalogue) and (found := pictures.one(row, side))):
            return PlainTextResponse("There is no such image.", 404)
        kept = {"Cache-Control": "private, max-age=600"}
        return Response(found, media_type=f"image/{suffix(found)}", headers=kept)

    async def _call(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in self._calls:
            return PlainTextResponse("There is no such call.", 404)
        try:
            arguments = dict(await request.json())
        except (ValueError, TypeError):
            return PlainTextResponse("A call's arguments are a JSON object.", 400)
        return await run_in_threadpool(self._answer, name, arguments)

    def _answer(self, name: str, arguments: dict[str, Any]) -> Response:
        session = self.session
        if arguments.pop("run", None) != session.catalogue.run:
            return PlainTextResponse("Another input has been scored. Reload this page.", 409)
        try:
            with nullcontext() if name in UNLOCKED else session.lock:
                if name not in UNLOCKED:
                    session.journal.catch_up()
                result = self._calls[name](session, **arguments)
        except (GeldError, ValidationError) as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 400)
        return Response(json.dumps(result, allow_nan=False), media_type="application/json")


_DRAWING = threading.Lock()


class ReviewServer:
    """A review that is being served from a background thread. `start_server` makes one."""

    def __init__(self, site: Site, listener: socket.socket) -> None:
        token, session = secrets.token_urlsafe(24), site.session
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        """The page's address. Whoever has it can read the rows and decide them."""
        self.notices = [*session.notices(), *session.journal.warnings]
        """What cannot be done with this folder, and why."""
        self.apply_command = apply_command(session.results)
        config = uvicorn.Config(
            site.app(token),
            log_config=None,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
        )
        self._server, self._listener = uvicorn.Server(config), listener
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        session.learn()
        threading.Thread(target=session.neighbours, args=([],), daemon=True).start()

    def wait(self) -> None:
        """Blocks until the server has been stopped, or the wait is interrupted."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def stop(self) -> None:
        """Finishes the requests under way, and frees the port. Every decision is already saved."""
        self._server.should_exit = True
        self.wait()
        self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def start_server(folder: Path, port: int = 0) -> ReviewServer:
    """Serves the review of a results folder on 127.0.0.1, and returns at once.

    Port 0 takes any free one. The address can be opened as soon as this has returned.
    """
    with ExitStack() as on_failure:
        server = ReviewServer(Site(folder), on_failure.enter_context(_listening(port)))
        on_failure.pop_all()
    return server


def _listening(port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise GeldError(f"the port is {port}. Give a number up to 65535.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = "is taken" if error.errno == errno.EADDRINUSE else f"cannot be used ({error})"
        raise GeldError(f"port {port} {why}. Choose another --port, or leave it out.") from None
    # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
