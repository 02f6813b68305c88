"""Starting an experiment."""

from goodgame.session.commands import playing
from goodgame.session.session import Session


def start(session: Session, key: str) -> None:
    playing.remember(session, experiment={"key": key})
