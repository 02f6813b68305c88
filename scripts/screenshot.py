"""Make the README's picture from the real window and a real run: scripts/run app scripts/screenshot.py"""

import os
import tempfile
import time
from pathlib import Path

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "window.png"


def main():
    from PySide6.QtWidgets import QApplication

    from goodgame.session.commands import playing, stage
    from goodgame.session.process.client import Client
    from goodgame.session.sample import Part, Sample
    from goodgame.ui.link import Link
    from goodgame.ui.state.focus import NeuronFocus
    from goodgame.ui.window import Window

    def wait(seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end or link.waiting or link.snapshot.training:
            application.processEvents()
            time.sleep(0.005)

    application = QApplication([])
    link = Link(Client())
    window = Window(link)
    window.resize(1440, 900)
    window.show()
    link.send(playing.train)
    for slot, row in enumerate((15, 1, 7, 17)):
        link.send(stage.store, slot, Sample.of(link.samples(Part.TRAIN), Part.TRAIN, row))
    window.tabs.open("Mistakes")
    wait(1)
    link.prefer(part=Part.TEST)
    link.shown.show_row(Part.TEST, 1092)
    link.inspection.pin(NeuronFocus(link.snapshot.network.ids[0][link.shown.neurons[1].argmax()]))
    wait(4)
    window.messenger.toast.hide()
    window.grab().save(str(PICTURE))
    window.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"GOODGAME_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        main()
