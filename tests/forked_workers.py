"""Starts the windows' workers as copies of one that has already imported its code, which saves a minute in all.

The app starts a fresh Python for its worker. The kill test and the tests of the whole program still do.
"""

import multiprocessing
import os
import sys
from types import SimpleNamespace

IS_POSSIBLE = sys.platform == "linux"


def multiprocessing_for_the_client():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["goodgame.session.process.worker", "goodgame.session.process.client", __name__])

    def process(target, args, name):
        return context.Process(target=_run, args=(dict(os.environ), target, args), name=name)

    return SimpleNamespace(get_context=lambda method: SimpleNamespace(Pipe=context.Pipe, Process=process))


def _run(environment, target, arguments):
    """A copy has the environment of the test that made the original."""
    os.environ.clear()
    os.environ.update(environment)
    target(*arguments)
