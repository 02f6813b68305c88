"""Training a list of shapes, settings or seeds."""

from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from goodgame.api.arguments import checked
from goodgame.api.comparing import Standings
from goodgame.api.inputs import Data, FilePath, Layers, is_list, load_data, shape_of
from goodgame.api.model import Model
from goodgame.api.training import progress_bar
from goodgame.data.request import Columns
from goodgame.engine.errors import DivergedError
from goodgame.engine.presets import preset_named, suggested_preset
from goodgame.engine.speed.threads import helpers
from goodgame.files.atomic import check_writable, make_folder
from goodgame.files.names import safe_file_name
from goodgame.files.sources import free_path
from goodgame.session import sweeps
from goodgame.session.commands import files


@checked
def sweep(
    layers: Layers | Sequence[Layers] | None = None,
    *,
    preset: str | None = None,
    data: Data = None,
    target: Columns = None,
    ignore: Columns = None,
    out: FilePath | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Standings:
    """Train each shape with each combination of the settings that are given as lists, such as `seed=range(3)`.

    With `out`, each network is saved in that folder as it finishes. A run that diverges is left out, with a note.
    """
    dataset = load_data(data, target=target, ignore=ignore).split()
    recipe = preset_named(preset) if preset else suggested_preset(dataset.train)
    # All go through the plan together, so that a setting given outright also holds for each optimiser in a list.
    varied = {
        name: list(each) if name in sweeps.VARIABLE and is_list(each) else [each] for name, each in settings.items()
    }
    shapes = [(recipe.sizes_for(dataset.train),)] if layers is None else _shapes(layers)
    trials = sweeps.plan(shapes, files.fresh(dataset, recipe).settings, varied)
    sweeps.check(trials, dataset)
    folder = None if out is None else Path(out).expanduser()
    if folder:
        make_folder(folder)
        check_writable(folder / "network.safetensors")
    scored, notes = [], list(dataset.notes)
    form = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with helpers(), progress_bar(progress, total=len(trials), bar_format=form) as bar:
        for step in sweeps.train(trials, dataset):
            name, result = step.trial.name, step.result
            bar.set_description_str(name, refresh=False)
            bar.update(step.done - bar.n)
            if isinstance(result, DivergedError):
                notes.append(f"{name} is left out. {result}")
            elif result:
                scored.append((name, model := Model.of(result.learner, dataset), model.test()))
                notes += [f"{name}: {result.problem.text}"] if result.problem else []
                if folder:
                    stem = safe_file_name(name.replace(", ", "_").replace(" ", "-"))
                    model.save(free_path(folder / f"{stem}.safetensors"))
    if not scored:
        raise DivergedError(f"No network finished. {notes[-1]}")
    return Standings(scored, notes)


def _shapes(layers: Any) -> list[sweeps.Shapes]:
    listed = list(layers) if is_list(layers) else [layers]
    is_one_shape = bool(listed) and isinstance(listed[0], Integral)
    return [
        shapes
        for each in ([listed] if is_one_shape else listed)
        for shapes in (sweeps.parse_shapes(each) if isinstance(each, str) else [(shape_of(each),)])
    ]
