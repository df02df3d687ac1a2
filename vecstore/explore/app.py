"""The explorer's routes. All but the entrance stand under a secret path."""

import re
from io import BytesIO
from typing import Any

from flask import Blueprint, Flask, Response, abort, g, jsonify, redirect, request, send_file
from werkzeug.exceptions import HTTPException, NotFound, SecurityError
from werkzeug.wrappers import Response as BaseResponse

from vecstore import charts
from vecstore.api.analyses import FUNCTIONS
from vecstore.api.rows import Rows
from vecstore.api.store import Store
from vecstore.charts.files import RENDERERS, specification, vega_script
from vecstore.charts.style import WIDTH
from vecstore.db.database import Database
from vecstore.errors import AccessError, ArgumentError, TransientError, VecstoreError
from vecstore.explore import choices, periods
from vecstore.explore.memory import MARK, Memory, RememberingCorpus
from vecstore.explore.read_only import ReadOnlyDatabase
from vecstore.formats import to_csv

_TABLES = {
    *charts.CHARTS,
    "senses",
    "examples",
    "most_similar",
    "neighbours",
    "emerging",
    "change_points",
    "near_spellings",
}
# The arguments that tell one download from another.
_NAMING = (
    "word",
    "words",
    "others",
    "period",
    "source",
    "before",
    "after",
    "group_a",
    "group_b",
    "groups",
    "by",
    "sense",
    "direction",
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

page = Blueprint("page", __name__, static_folder="static")


def create_app(database: Database, corpus: str | None, secret: str, ticket: str) -> Flask:
    """The secret is in the path, since a cookie would also go to other users' ports."""
    app = Flask(__name__, static_folder=None)
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.register_blueprint(page, url_prefix=f"/{secret}")
    memory = Memory()
    unused = {ticket: f"/{secret}/"}

    @app.get("/enter/<given>")
    def enter(given: str) -> BaseResponse:
        return redirect(unused.pop(given, "") or abort(404))

    @app.before_request
    def open_corpus() -> None:
        g.database = ReadOnlyDatabase(database)
        name, visit = request.args.get("corpus", corpus), request.args.get("visit")
        g.corpus = RememberingCorpus(g.database, name, memory, visit)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(VecstoreError)
    def explain(error: VecstoreError) -> tuple[Response, int]:
        status = {AccessError: 403, TransientError: 503}.get(type(error), 400)
        return jsonify(error=error.message, hint=_plain(error.hint), kind=type(error).__name__), status

    @app.errorhandler(NotFound)
    @app.errorhandler(SecurityError)
    def refuse(error: HTTPException) -> Response:
        return Response(
            "Open the whole address that `vecstore explore` printed.\n", error.code, mimetype="text/plain"
        )

    return app


@page.get("/")
def index() -> Response:
    return page.send_static_file("index.html")


@page.get("/vega.js")
def vega() -> Response:
    return Response(
        vega_script(), mimetype="text/javascript", headers={"Cache-Control": "private, max-age=86400"}
    )


@page.get("/corpora")
def corpora() -> Response:
    names = [name for (name,) in Store(g.database).sql("SELECT name FROM vecstore.corpora ORDER BY name")]
    return jsonify(names=names, first=g.corpus.name or next(iter(names), None))


@page.get("/outline")
def outline() -> Response:
    return jsonify(choices.outline(g.corpus))


@page.get("/completions")
def completions() -> Response:
    return jsonify(choices.completions(g.corpus, request.args.get("start", "")))


@page.get("/values")
def values() -> Response:
    return jsonify(choices.values(g.corpus, request.args.get("field", "facet")))


@page.get("/word")
def word() -> Response:
    return jsonify(choices.span_of(g.corpus, request.args.get("word", ""), request.args.get("step")))


@page.get("/turns")
def turns() -> Response:
    return jsonify(periods.turns(g.corpus, request.args.get("word", ""), request.args.get("step")))


@page.get("/sides")
def sides() -> Response:
    return jsonify(periods.sides(g.corpus, *map(request.args.get, ("before", "after", "word", "step"))))


@page.get("/table/<analysis>.<any(json, csv):kind>")
def table(analysis: str, kind: str) -> Response:
    if analysis not in _TABLES:
        abort(404)
    rows = getattr(g.corpus, analysis)(**_arguments(analysis))
    columns = [name for name in rows.columns if name != "vector"]
    shown = Rows(columns, (tuple(_cell(row, name, kind) for name in columns) for row in rows))
    if kind == "csv":
        return _download(to_csv(shown).encode(), analysis, kind)
    return jsonify(rows=shown.to_dicts(), warnings=g.database.warnings)


@page.get("/chart/<analysis>.<any(json, png, svg, pdf):kind>")
def chart(analysis: str, kind: str) -> Response:
    if analysis not in charts.CHARTS:
        abort(404)
    arguments = _arguments(analysis) | {"width": min(max(request.args.get("width", WIDTH, int), 260), 2000)}
    spec = specification(charts.chart(g.corpus, analysis, **arguments))
    if kind == "json":
        return jsonify(spec=spec, warnings=g.database.warnings)
    return _download(RENDERERS[kind](spec), analysis, kind)


def _arguments(analysis: str) -> dict[str, Any]:
    """The query string, as the SQL function's arguments."""
    function = FUNCTIONS[analysis]
    given = {
        name: request.args.getlist(name) if sql_type == "text[]" else _value(name, sql_type)
        for name, sql_type in function.argument_types.items()
        if name in request.args and name != "corpus"
    }
    if absent := function.argument_types.keys() - function.defaults.keys() - given.keys():
        raise ArgumentError(f"{analysis} is missing a required argument: {min(absent)}")
    return given


def _value(name: str, sql_type: str) -> Any:
    """Postgres reads other types from their text."""
    value = request.args.get(name, type=int if sql_type == "integer" else str)
    if value is None:
        raise ArgumentError(f"{name} must be a whole number")
    return value


def _cell(row: Any, column: str, kind: str) -> Any:
    """The page gets a passage in three pieces, with the word in the middle."""
    value = getattr(row, column)
    if column != "passage" or value is None:
        return value
    return value.replace(MARK, "**") if kind == "csv" else value.split(MARK)


def _plain(hint: str | None) -> str:
    """A hint without the sentences that are for writers of SQL."""
    sentences = re.split(r"(?<=\.) ", hint or "")
    return " ".join(sentence for sentence in sentences if not re.search(r"=>|vecstore\.|\(\)", sentence))


def _download(content: bytes, analysis: str, kind: str) -> Response:
    parts = [analysis, *(value for name in _NAMING for value in request.args.getlist(name))]
    name = "-".join(re.sub(r"[^\w.@-]+", "_", part.replace("..", "_to_")).strip("_.")[:30] for part in parts)
    return send_file(BytesIO(content), as_attachment=True, download_name=f"{name[:120]}.{kind}")
