"""The CSV files that hold each epoch's answers to the test set."""

import re
from pathlib import Path

import numpy as np

from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.engine.training.trainer import Trainer
from goodgame.files.atomic import check_writable, make_folder
from goodgame.files.sources import free_path
from goodgame.files.spreadsheet import write_csv


class EpochReports:
    """A folder of one network's reports. Those of an earlier network are moved into a subfolder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._last_epoch = folder.expanduser(), 0
        make_folder(self._folder)
        check_writable(self._folder / "epoch.csv")

    def is_continued(self, folder: Path, learner: Learner) -> bool:
        """Whether this learner's next epochs follow on from the reports here."""
        return folder.expanduser() == self._folder and 0 < self._last_epoch <= learner.progress.epochs

    def write(self, trainer: Trainer, test_set: Samples) -> None:
        if not self._last_epoch:
            self._set_earlier_aside()
        network, task, self._last_epoch = trainer.network, test_set.task, trainer.progress.epochs
        outputs = predict(network, test_set.inputs)
        if task.has_classes:
            labels = list(np.array([*test_set.classes, ""], object)[test_set.labels])
        else:
            labels = [task.answer(row, test_set.classes).replace(",", " ") for row in test_set.targets_for(network)]
        answers = [task.answer(row, network.classes) for row in outputs]
        answers = answers if task.has_classes else [answer.replace(",", " ") for answer in answers]
        header = ["sample", "label", "prediction", *(f"output {name}" for name in network.classes)]
        columns = zip(labels, answers, outputs.astype(np.float64).round(7).tolist(), strict=True)
        rows = ([number, label, answer, *values] for number, (label, answer, values) in enumerate(columns, 1))
        digits = max(2, len(str(trainer.settings.epochs)))
        write_csv(self._folder / f"epoch-{self._last_epoch:0{digits}}.csv", header, rows)

    def _set_earlier_aside(self) -> None:
        if earlier := [file for file in self._folder.iterdir() if re.fullmatch(r"epoch-\d+\.csv", file.name)]:
            make_folder(aside := free_path(self._folder / "earlier"))
            for file in earlier:
                file.rename(aside / file.name)
