"""Opening an ONNX file, with the weights that it may keep in a second file."""

import math
from pathlib import Path, PureWindowsPath

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx.external_data_helper import uses_external_data

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.files.content import damaged, read_bytes
from goodgame.formats.onnx.graph import follow
from goodgame.formats.onnx.metadata import PRODUCER, with_properties
from goodgame.formats.partial import PartialNetwork

MAX_BYTES_OF_A_NUMBER = 8


def read_model(path: Path) -> PartialNetwork:
    try:
        model = onnx.load_model_from_string(read_bytes(path))
    except DecodeError as error:
        raise damaged(path, "it is not a whole ONNX model") from error
    if model.ir_version == 1 and not model.HasField("graph"):  # saved_model.pb starts just as an ONNX file does
        raise GoodgameError(f"{path.name} is a TensorFlow SavedModel. Save it as .keras or .h5, or convert it to ONNX.")
    attributes = (each for node in model.graph.node for each in node.attribute)
    tensors = [*model.graph.initializer, *(each.t for each in attributes if each.HasField("t"))]
    if (count := sum(abs(math.prod(tensor.dims)) for tensor in tensors)) > 2 * MAX_PARAMETERS:
        raise GoodgameError(f"{path.name} claims {count:,} parameters; the limit is {MAX_PARAMETERS:,}.")
    for tensor in filter(uses_external_data, tensors):
        _load_external(path, tensor)
    partial = follow(path.name, model.graph, model.producer_name)
    if model.producer_name != PRODUCER:
        return partial
    return with_properties(partial, {each.key: each.value for each in model.metadata_props})


def _load_external(path: Path, tensor: onnx.TensorProto) -> None:
    """The onnx package's own loader refuses links, which is how download caches and git-annex store large files."""
    entries = {each.key: each.value for each in tensor.external_data}
    location = PureWindowsPath(entries["location"])  # this reads both kinds of slash
    if location.anchor or ".." in location.parts:
        raise GoodgameError(f"{path.name} asks for weights outside its folder, in “{entries['location'][:200]}”.")
    places = (folder.joinpath(*location.parts) for folder in (path.parent, path.resolve().parent))
    if (source := next(filter(Path.is_file, places), None)) is None:
        raise GoodgameError(
            f"{path.name} keeps its weights in a second file, “{entries['location'][:200]}”. "
            "Put that file beside it, under exactly that name."
        )
    offset, size = int(entries.get("offset", 0)), source.stat().st_size
    length = int(entries.get("length", size - offset))
    if not 0 <= length <= min(size - offset, MAX_BYTES_OF_A_NUMBER * math.prod(tensor.dims)):
        raise damaged(source, f"it does not hold the weights that {path.name} describes")
    with source.open("rb") as file:
        file.seek(offset)
        tensor.raw_data = file.read(length)
    tensor.data_location = onnx.TensorProto.DEFAULT
