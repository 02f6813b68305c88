"""The sample on the stage: showing, drawing, pictures and the storage slots."""

from dataclasses import replace
from pathlib import Path

from goodgame.data.dataset import Dataset
from goodgame.data.pages.page import Page, can_split, page_of_drawing, read_page
from goodgame.data.pictures.files import read_sample
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs
from goodgame.engine.scoring import predict
from goodgame.session.rules import copies_of_tests
from goodgame.session.sample import Sample
from goodgame.session.session import Session


def show(session: Session, sample: Sample) -> None:
    session.show(sample)


def follow(session: Session) -> None:
    """Let the run's samples flash by again."""
    session.follow()


def draw(session: Session, sample: Sample, name: str = "Stroke", on: Sample | None = None) -> None:
    """Make this the user's drawing. `on` is the sample that the stroke changed, to which undo returns."""
    if on is not None and on.part and session.game.drawing is not None:
        session.change(f"Start from {on.file or on.title.lower()}", drawing=on)
    elif on is not None and on.part:
        session.adopt(replace(session.game, drawing=on))
    session.change(name, drawing=sample)
    _notice_several(session, sample)


def clear(session: Session) -> None:
    drawing = session.game.drawing
    if drawing is not None and not drawing.is_blank and not session.shown.part:
        session.change("Clear", drawing=None)
    session.show(Sample.blank(session.dataset))


def back_to_drawing(session: Session) -> None:
    session.show(session.game.drawing or Sample.blank(session.dataset))


def open_picture(session: Session, source: Path | bytes) -> None:
    """Put a picture on the stage. Of several characters, the first goes there, and the window shows the page."""
    inputs = _picture_inputs(session.dataset, session.network.inputs)
    page = read_page(source, inputs, session.network, session.preferences.normalise, preview=True)
    first = samples_of_page(page)[0]
    sample = replace(first, held_out=bool(copies_of_tests(first.inputs[None], session.dataset)[0]))
    session.change(f"Open {source.name}" if isinstance(source, Path) else "Paste a picture", drawing=sample)
    if not page.is_one_character:
        session.activities.page = page


def samples_of_page(page: Page) -> list[Sample]:
    if page.is_one_character:
        return [Sample(page.characters[0].inputs, ink=page.characters[0].ink, file=page.name)]
    return [
        Sample(character.inputs, ink=character.ink, file=f"Character {number} of {page.name or 'the page'}")
        for number, character in enumerate(page.characters, 1)
    ]


def picture_sample(source: Path | bytes, dataset: Dataset, normalise: bool, inputs: Inputs | None = None) -> Sample:
    """A picture that is known to be of one character."""
    row = read_sample(source, _picture_inputs(dataset, inputs), normalise)
    return Sample(row, held_out=bool(copies_of_tests(row[None], dataset)[0]))


def _picture_inputs(dataset: Dataset, inputs: Inputs | None) -> PictureInputs:
    """Pictures are made like those that the network's `inputs` describe, or else like the data's."""
    description = (
        inputs or dataset.train.description or (dataset.train.picture and PictureInputs(dataset.train.picture))
    )
    if not isinstance(description, PictureInputs):
        raise GoodgameError(f"{dataset.name} is a table of numbers, so the network cannot read a picture.")
    return description


def _notice_several(session: Session, sample: Sample) -> None:
    """The network answers a whole drawing as one character, so say so if it is more."""
    if sample.ink is None or sample.held_out or not session.preferences.normalise:
        return
    network, inputs = session.network, _picture_inputs(session.dataset, session.network.inputs)
    if can_split(inputs, network) and len((page := page_of_drawing(sample.ink, inputs, network)).characters) > 1:
        session.activities.page = page
        text = page.text([network.classes[index] for index in predict(network, page.inputs).argmax(axis=1)])
        session.tell(
            f"That looks like {len(page.characters)} characters. One by one, they read {' '.join(text.split())}. "
            "Sample › Show the Page has each of them."
        )


def store(session: Session, slot: int, sample: Sample) -> None:
    """Put a sample in a storage slot. Storing a blank input empties the slot."""
    slots = list(session.game.slots)
    slots[slot] = None if sample.is_blank else sample
    if tuple(slots) != session.game.slots:
        session.change(f"{'Empty' if sample.is_blank else 'Store in'} slot {slot}", slots=tuple(slots))


def load(session: Session, slot: int) -> None:
    """Show the sample in a storage slot. Loading an empty slot clears the input."""
    sample = session.game.slots[slot]
    if sample is None:
        clear(session)
    elif not sample.prepared(session.dataset, normalise=False).fits(session.dataset):
        raise GoodgameError(f"Slot {slot} holds a sample of another data set, which this network cannot take.")
    elif sample.part or sample is session.game.drawing:
        session.show(sample)
    else:
        session.change(f"Load slot {slot}", drawing=sample)
