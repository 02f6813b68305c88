import json

import pytest

import goodgame
from goodgame import cli


def test_the_command_line_and_the_api_report_the_same_validation(capsys):
    cli.main(["train", "--last-sample", "400", "--epochs", "50", "--validation", "0.5", "--patience", "2", "--json"])
    printed = json.loads(capsys.readouterr().out)
    training = goodgame.Model().train(50, last_sample=400, validation=0.5, patience=2)
    held = training.validation
    assert printed["epochs"] == training.epochs == held.best_epoch + 2
    assert (printed["validation"]["accuracy"], printed["validation"]["samples"]) == (held.score.accuracy, 199)
    assert f"Validation: {held.score} on 199 held-out" in str(training)


def test_a_share_that_is_held_out_after_training_is_not_called_fair():
    model = goodgame.Model()
    assert model.train(last_sample=400).validation is None
    assert "reset for a fair measure" in str(model.train(validation=0.2).validation)
    with pytest.raises(goodgame.GoodgameError, match="held out for validation"):
        model.teach(model.data.train.inputs[4], "9")
