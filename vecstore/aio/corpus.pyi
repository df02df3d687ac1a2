# Written by `python -m vecstore.api.stubs`.

from collections.abc import Callable
from typing import Concatenate, Generic

from vecstore.aio.runners import Runner
from vecstore.api import declarations
from vecstore.api.corpus import Corpus
from vecstore.api.declaring import Arguments, Function, Result

class _Method(Generic[Arguments, Result]):
    async def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result: ...

def _analysis(function: Function[Arguments, Result]) -> _Method[Arguments, Result]: ...
def _job(method: Callable[Concatenate[Corpus, Arguments], Result]) -> _Method[Arguments, Result]: ...

class AsyncCorpus:
    name: str | None
    def __init__(self, runner: Runner, name: str | None) -> None: ...
    analogy = _analysis(declarations.analogy)
    association = _analysis(declarations.association)
    association_tally = _analysis(declarations.association_tally)
    change_points = _analysis(declarations.change_points)
    drift = _analysis(declarations.drift)
    drop = _job(Corpus.drop)
    drop_period = _analysis(declarations.drop_period)
    embed = _analysis(declarations.embed)
    emerging = _analysis(declarations.emerging)
    equivalents = _analysis(declarations.equivalents)
    examples = _analysis(declarations.examples)
    explain_drift = _analysis(declarations.explain_drift)
    fill = _analysis(declarations.fill)
    get_vector = _analysis(declarations.get_vector)
    ingest = _job(Corpus.ingest)
    most_similar = _analysis(declarations.most_similar)
    nearest = _analysis(declarations.nearest)
    positional = _analysis(declarations.positional)
    rebuild = _job(Corpus.rebuild)
    retract = _job(Corpus.retract)
    save_period = _analysis(declarations.save_period)
    scale = _analysis(declarations.scale)
    similarity = _analysis(declarations.similarity)
    space = _analysis(declarations.space)
    timeline = _analysis(declarations.timeline)
    trajectory = _analysis(declarations.trajectory)
    verify = _job(Corpus.verify)
