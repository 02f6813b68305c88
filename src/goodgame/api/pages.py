"""Pictures that may hold several characters: answering them, and labelling their characters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from goodgame.api.inputs import ClassName, is_list, separate_pictures
from goodgame.data.pages.page import Page, read_page
from goodgame.data.pages.signs import SignKind
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.network import Network


def pages_of(
    samples: Any, inputs: PictureInputs, network: Network, normalise: bool = True
) -> tuple[list[Page] | Pixels | Floats, bool]:
    """Like `separate_pictures`, but a list of pictures is read, and comes back as a list of pages."""
    pictures, is_batch = separate_pictures(samples, inputs, normalise)
    if not isinstance(pictures, list):
        return pictures, is_batch
    return [
        Page.of_row(each, inputs.size) if isinstance(each, np.ndarray) else read_page(each, inputs, network, normalise)
        for each in pictures
    ], is_batch


def labels_for(
    page: Page,
    answers: Sequence[str],
    text: str | Sequence[ClassName] | None,
    rows: ClassName | Sequence[ClassName] | None,
    corrections: Mapping[int, ClassName | None],
) -> list[str | None]:
    """Each character's label: from `text`, from `rows` or else its answer, and then corrected. None leaves it out."""
    labels: list[str | None] = list(answers)
    if text is not None and rows is not None:
        raise GoodgameError("Give either the page's `text` or the labels of its `rows`, not both.")
    found = f"It is read as {page.text(answers)!r}."
    if text is not None:
        labels = [str(name) for name in (text if is_list(text) else "".join(str(text).split()))]
        if len(labels) > len(answers):  # signs are in the text, but are not characters
            labels = [name for name in labels if name not in tuple(SignKind)]
        if len(labels) != len(answers):
            raise GoodgameError(f"The page has {len(answers):,} characters, but the text has {len(labels):,}. {found}")
    elif rows is not None:
        names = list(rows) if is_list(rows) else [rows] * len(page.rows)
        if len(names) != len(page.rows):
            raise GoodgameError(f"The page has {len(page.rows):,} rows, but {len(names):,} are labelled. {found}")
        labels = [str(name).strip() for name, row in zip(names, page.rows, strict=True) for _ in row]
    for index, name in corrections.items():
        if index not in range(len(labels)):
            raise GoodgameError(f"The page has characters 0 to {len(labels) - 1}, not {index}.")
        labels[index] = None if name is None else str(name).strip()
    return labels
