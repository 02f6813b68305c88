"""From a PyTorch file, or a pickle of NumPy arrays, to the network that it holds."""

import re
from dataclasses import replace
from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import check_size, damaged
from goodgame.formats.arrays import parameters
from goodgame.formats.inference.records import listed
from goodgame.formats.partial import PartialNetwork, with_class_names
from goodgame.formats.pickles.contents import Contents, Survey
from goodgame.formats.pickles.files import read_records
from goodgame.formats.pickles.modules import outline_of, read_sequential


def read(path: Path) -> PartialNetwork:
    try:
        survey = Survey(*read_records(path))
        contents, notes = _network_in(survey)
        if not any(array.ndim > 1 for array in contents.arrays.values()):
            raise GoodgameError(
                f"{path.name} is a Python pickle that holds no weights. goodgame reads pickles as data and never runs "
                "them. In PyTorch, save the network with torch.save(model.state_dict(), …)."
            )
        # Tensors can share their numbers, so together they may be far larger than the file.
        check_size(path, path.stat().st_size, sum(array.nbytes for array in contents.arrays.values()))
        partial = read_sequential(path.name, contents) or parameters.read_outlined(
            path.name, dict(contents.arrays), outline_of(path.name, contents)
        )
    except RuntimeError as error:  # the zip archive is encrypted, or otherwise beyond Python
        raise damaged(path, error) from error
    names = parameters.take_class_names(dict(survey.loose.arrays))
    return with_class_names(replace(partial, notes=(*notes, *partial.notes)), names)


def _network_in(survey: Survey) -> tuple[Contents, list[str]]:
    """Several state dictionaries are either copies of one network, such as its running average, or its parts."""
    models = {name: each for name, each in survey.models.items() if any(a.ndim > 1 for a in each.arrays.values())}
    if not models:
        return survey.loose, []
    distinct: dict[tuple[tuple[int, ...], ...], str] = {}
    for name in sorted(models, key=lambda name: (bool(re.search("ema|swa|init", name)), not models[name].modules)):
        distinct.setdefault(tuple(each.shape for each in models[name].arrays.values() if each.ndim > 1), name)
    used = [name for name in models if name in distinct.values()]
    left = [name for name in models if name not in used]
    notes = [f"It holds several copies of the network: {listed(used)} is opened, and not {listed(left)}."] * bool(left)
    if len(used) == 1:
        return models[used[0]], notes
    return Contents({f"{name}.{key}": each for name in used for key, each in models[name].arrays.items()}), notes
