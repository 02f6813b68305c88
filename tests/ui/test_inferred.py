"""Reviewing and correcting what a network's file does not state."""

import numpy as np
from torch_files import torch_bytes

from goodgame.formats.inference.records import Topic
from goodgame.session.commands import files
from goodgame.ui.sheets.inferred import InferredSheet


def open_sheets(game):
    return [each for each in game.window.findChildren(InferredSheet) if each.isVisible()]


def test_a_file_that_is_not_reconstructed_opens_on_the_users_word(game, tmp_path):
    random = np.random.default_rng(0)
    shapes = {"conv.weight": (2, 1, 5, 5), "fc.weight": (10, 288)}
    state = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    (path := tmp_path / "net.pth").write_bytes(torch_bytes(state))
    game.send(files.open_several, [path])
    (sheet,) = open_sheets(game)
    assert not game.snapshot.network.layout.convolutions

    fields = {inference.topic: field for inference, field in sheet.fields.items()}
    typed = {Topic.LAYERS: "784-2c5-a2-10", Topic.ACTIVATIONS: "tanh", Topic.PICTURE: "unchanged"}
    for topic, text in typed.items():
        game.type_into(fields[topic].lineEdit(), text)
    game.click(sheet.again)
    layout = game.snapshot.network.layout
    assert (str(layout), layout.activations, open_sheets(game)) == ("784-2c5-a2-10", ("tanh",), [])

    game.act("What Was Inferred")
    (sheet,) = open_sheets(game)
    assert {"784-2c5-a2-10", "tanh"} <= {field.currentText() for field in sheet.fields.values()}


def test_the_message_is_one_short_sentence_and_the_sheet_has_the_rest(game, tmp_path, trained):
    weights = {f"w{at}": each for at, each in enumerate(trained.network.weights)}
    np.savez(path := tmp_path / "net.npz", **weights, rate=0.1)
    game.send(files.open_several, [path])
    message = game.snapshot.log[-1].text
    assert message == "Some details were inferred (File ▸ What Was Inferred)."
    assert "not used: rate" in game.snapshot.opened.stated
