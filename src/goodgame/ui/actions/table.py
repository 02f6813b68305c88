"""Every action, declared once. The menus, the shortcuts, the top bar's buttons and Help derive from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from goodgame.session.commands import (
    columns,
    cures,
    exercises,
    experiments,
    files,
    lessons,
    playing,
    shelf,
    stage,
    surgery,
)
from goodgame.session.exercises.examples import EXAMPLES
from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.figures.views import View
from goodgame.session.keys import ActionKey, TabKey
from goodgame.session.state import MNIST, SLOTS, Scheme
from goodgame.ui import glossary
from goodgame.ui.actions import figures as figure_actions
from goodgame.ui.actions import files as file_actions
from goodgame.ui.actions import neurons as neuron_actions
from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.stage.menus import class_entries, layer_entries
from goodgame.ui.stage.tray import pen_size, set_pen
from goodgame.ui.tabs.tab_area import IN_BAR, Tab
from goodgame.ui.widgets.basics import Entries

MOST_LISTED = 100


@dataclass(frozen=True)
class Action:
    text: str
    tip: str
    run: Callable[[PanelWindow], object]
    keys: tuple[str, ...] = ()
    enabled: Callable[[PanelWindow], bool] | None = None
    checked: Callable[[PanelWindow], bool] | None = None
    key: ActionKey | None = None
    """Only for an action that a button, a banner or an experiment asks for."""


@dataclass(frozen=True)
class Submenu:
    text: str
    entries: Callable[[PanelWindow], Entries] | tuple[Action, ...]
    """Fixed actions, or a function that lists the entries each time the menu opens."""
    enabled: Callable[[PanelWindow], bool] | None = None


def send(command: Callable[..., object], *arguments: Any) -> Callable[[PanelWindow], None]:
    return lambda window: window.link.send(command, *arguments)


def sheet(name: str) -> Callable[[PanelWindow], object]:
    """Opens `module.Class` of `goodgame.ui.sheets`, which is imported only then."""
    module, _, kind = name.partition(".")
    return lambda window: getattr(import_module(f"goodgame.ui.sheets.{module}"), kind).open_over(window, window.link)


def _has_pictures(window: PanelWindow) -> bool:
    return window.link.snapshot.dataset.train.picture is not None


def _is_table(window: PanelWindow) -> bool:
    return not _has_pictures(window)


def _is_table_file(window: PanelWindow) -> bool:
    return _is_table(window) and bool(window.link.snapshot.dataset.source)


def _has_classes(window: PanelWindow) -> bool:
    return window.link.snapshot.dataset.train.task.has_classes


def _has_right_answers(window: PanelWindow) -> bool:
    return window.link.snapshot.dataset.train.task.has_right_answers


def _recent(window: PanelWindow) -> Entries:
    return {path: window.link.bound(files.open_any, Path(path)) for path in window.link.snapshot.preferences.recent}


def _layers(window: PanelWindow) -> dict[str, Entries]:
    names = ["Input", *(f"Hidden {layer + 1}" for layer in range(len(window.link.snapshot.network.ids))), "Output"]
    return {name: layer_entries(window.link, layer) for layer, name in enumerate(names)}


def _classes(window: PanelWindow) -> dict[str, Entries]:
    return {name: class_entries(window.link, name) for name in window.link.snapshot.network.classes[:MOST_LISTED]}


def _lessons(steps: int, window: PanelWindow) -> Entries:
    link = window.link
    names = link.snapshot.network.classes[:MOST_LISTED]
    return {name: link.bound(lessons.teach, link.shown.sample, name, steps) for name in names}


def _tab(key: TabKey) -> Callable[[PanelWindow], None]:
    return lambda window: window.tabs.open(key)


def _suits(tab: Tab, window: PanelWindow) -> bool:
    return tab.suits(window.link.snapshot.dataset)


def _store(slot: int, window: PanelWindow) -> None:
    window.link.send(stage.store, slot, window.link.shown.sample)


def _pen(by: int, window: PanelWindow) -> None:
    set_pen(window.link, pen_size(window.link) + by)


def _preference(text: str, tip: str, preference: str, *keys: str, inverted: bool = False) -> Action:
    def value(window: PanelWindow) -> bool:
        return bool(getattr(window.link.snapshot.preferences, preference))

    def toggle(window: PanelWindow) -> None:
        window.link.prefer(**{preference: not value(window)})

    return Action(text, tip, toggle, keys, checked=lambda window: value(window) != inverted)


def _scheme(text: str, tip: str, scheme: Scheme) -> Action:
    def choose(window: PanelWindow) -> None:
        window.appearance.choose_scheme(scheme)

    return Action(text, tip, choose, checked=lambda window: window.appearance.scheme is scheme)


def _on_neuron(text: str, tip: str, command: Callable[..., object], key: str) -> Action:
    run = partial(neuron_actions.send_for_neuron, command)
    return Action(text, tip, run, (key,), neuron_actions.has_neuron)


def _select(direction: str, text: str, layers: int, places: int) -> Action:
    run = partial(neuron_actions.move_focus, layers, places)
    return Action(text, "Move the inspector's focus.", run, (f"Alt+{direction}",))


SEPARATOR = None
MenuItem = Action | Submenu | None

# fmt: off
MENUS: dict[str, tuple[MenuItem, ...]] = {
    "&File": (
        Action("&New Network", "Start a fresh network; the present one goes on the shelf.",
               send(files.new), ("Ctrl+N",)),
        Action("&Open…", "Open a game, an exercise, or a network of goodgame's or another program's.",
               file_actions.open_network, ("Ctrl+O",)),
        Submenu("Open &Recent", _recent),
        Action("What Was &Inferred…", "See and correct what the last opened file did not state.",
               sheet("inferred.InferredSheet"), enabled=lambda window: window.link.snapshot.opened is not None),
        Submenu("Earlier &Games", file_actions.earlier_games),
        SEPARATOR,
        Action("&Save", "Write the network, or the whole game, to its file.", file_actions.save, ("Ctrl+S",)),
        Action("Save &As…", "Write the network to a new file, in goodgame's format or another.",
               file_actions.save_as, ("Ctrl+Shift+S",), key=ActionKey.SAVE_AS),
        Action("Save the &Whole Game…", "Write one file with the network, the slots, Mine, the shelf and your data.",
               file_actions.save_game),
        Action("&Keep on the Shelf", "Keep a copy of the network, to compare or to return to.",
               send(shelf.keep), ("Ctrl+K",)),
        SEPARATOR,
        Action("Export the S&tage…", "Save or copy the stage as a figure. During one step, it can also be recorded.",
               figure_actions.export_stage),
        Action("Export the Decision Surface…", "Save or copy the answers for two inputs as a figure.",
               figure_actions.export_surface, enabled=partial(figure_actions.can_draw, View.SURFACE)),
        Submenu("&Export the Tab", lambda window: window.tabs.export_entries()),
        Action("Record a Run…", "Train, and save what the stage shows as an animation.",
               figure_actions.record_run, enabled=partial(figure_actions.can_draw, View.RUN)),
        SEPARATOR,
        Action("&Quit", "Close goodgame; everything is back at the next start.",
               lambda window: window.close(), ("Ctrl+Q",)),
    ),
    "&Edit": (
        Action("&Undo", "Take back the last change, whatever it was.", send(playing.undo), ("Ctrl+Z",),
               lambda window: window.link.snapshot.history_position > 0, key=ActionKey.UNDO),
        Action("&Redo", "Make the undone change again.", send(playing.redo), ("Ctrl+Shift+Z", "Ctrl+Y"),
               lambda window: window.link.snapshot.history_position < len(window.link.snapshot.history),
               key=ActionKey.REDO),
        Action("&History", "List the changes, to jump to any of them.",
               _tab(TabKey.LOG), ("Ctrl+Shift+H",)),
        SEPARATOR,
        Action("&Paste a Picture", "Put the picture on the clipboard into the input.",
               file_actions.paste, ("Ctrl+V",), _has_pictures),
        Action("&Clear the Input", "Wipe the input, ready for a new drawing.",
               lambda window: window.link.shown.clear(), ("C",), key=ActionKey.CLEAR),
        Action("&Wider Pen", "Draw with a wider pen.", partial(_pen, 1), ("]",), _has_pictures),
        Action("&Finer Pen", "Draw with a finer pen.", partial(_pen, -1), ("[",), _has_pictures),
        _preference("Centre &My Digit", "Size and centre drawings as MNIST's digits were.", "normalise"), ),
    "&Network": (
        Action("&Train or Pause", "Start, pause or resume training (Space).",
               send(playing.train_or_pause), ("Space", "F5"), key=ActionKey.TRAIN),
        Action("&Step", "Make one training step.", send(playing.step), ("S",), key=ActionKey.STEP),
        Action("One Step, Slo&wly", "Follow the shown sample forward and its error backward. Left and Right go back "
               "and on, Space plays, Enter keeps the step, and Esc leaves.",
               lambda window: window.link.walk.begin(), ("W",), key=ActionKey.WALK),
        Action("T&est", "Go through the test samples at the chosen pace.",
               send(playing.test), ("T",), key=ActionKey.TEST),
        Action("En&d the Run", "Give up the rest of the run, so that Train starts a new one.",
               send(playing.end_run), ("Shift+F5",)),
        Action("&Reset", "Go back to the untrained weights that the seed gives.",
               send(playing.reset), ("Ctrl+R",), key=ActionKey.RESET),
        SEPARATOR,
        Action("Type a S&hape", "Type the size of each layer.",
               lambda window: window.type_into(window.top_bar.shape), ("Ctrl+L",)),
        Submenu("&Layers", _layers),
        Submenu("Inspected &Neuron", (
            _on_neuron("&Grow One Beside It", "Add a neuron; no prediction changes.", surgery.grow_beside, "G"),
            _on_neuron("&Remove It", "Take the neuron out.", surgery.remove, "Del"),
            _on_neuron("&Mute or Unmute It", "Hold its output at zero, or let go.", surgery.toggle_mute, "M"),
            _on_neuron("Re-&initialise It", "Give the neuron a fresh start.", surgery.reinitialise, "I"),
            _select("Up", "Inspect the One &Above", 0, -1),
            _select("Down", "Inspect the One &Below", 0, 1),
            _select("Left", "Inspect the &Previous Layer", -1, 0),
            _select("Right", "Inspect the &Next Layer", 1, 0),
            Action("Pin or Un&pin the Inspector", "Keep the inspector where it is while the pointer moves on.",
                   lambda window: window.link.inspection.pin(window.link.inspection.focus), ("P",)),
        )),
        Action("Remove the Least &Useful Neuron", "Remove the neuron that the training samples miss least.",
               send(surgery.remove_least_useful), ("U",)),
        Action("Re&vive Dead Neurons", "Give a fresh start to each neuron that never fires.",
               send(surgery.revive), ("V",), key=ActionKey.REVIVE),
        Submenu("C&ures", (
            Action("Reset with a &Lower Rate", "Start again with a tenth of the learning rate, or with the usual one.",
                   send(cures.lower_rate), key=ActionKey.LOWER_RATE),
            Action("Reset with a &Higher Rate", "Start again with ten times the learning rate, or with the usual one.",
                   send(cures.raise_rate), key=ActionKey.RAISE_RATE),
            Action("Reset with &Dropout", "Start again, and silence some neurons at random in each step.",
                   send(cures.add_dropout), key=ActionKey.ADD_DROPOUT),
            Action("Reset with &All Samples", "Start again on the whole training set.",
                   send(cures.use_all_samples), key=ActionKey.USE_ALL_SAMPLES),
            Action("Reset, and &Stop at the Best", "Start again, and end on the weights that validate best.",
                   send(cures.stop_at_best), key=ActionKey.STOP_AT_BEST),
            Action("&Enlarge the Network", "Widen its narrow layers, and keep what it has learnt.",
                   send(cures.enlarge), key=ActionKey.ENLARGE),
        )),
        SEPARATOR,
        Submenu("&Classes", _classes, _has_right_answers),
        Action("&Add a Class…", "Teach the network a class of your own from a few examples.",
               sheet("new_class.NewClass"), ("Ctrl+Shift+N",), _has_classes, key=ActionKey.ADD_CLASS),
        Action("Train on All Classes Alike", "Take every class back into training, none boosted.",
               lambda window: window.link.send(playing.configure, left_out=(), boosted=()), enabled=_has_classes),
    ),
    "&Sample": (
        Action("&Next", "Show the next sample that passes the filters.",
               lambda window: window.browser.step(1), ("Right",)),
        Action("&Previous", "Show the previous sample that passes the filters.",
               lambda window: window.browser.step(-1), ("Left",)),
        Action("Next &Class", "Browse the next class.",
               lambda window: window.browser.step_class(1), ("Up",), _has_classes),
        Action("Previous Cl&ass", "Browse the previous class.",
               lambda window: window.browser.step_class(-1), ("Down",), _has_classes),
        Action("&Go to a Number", "Type a sample's number.",
               lambda window: window.type_into(window.browser.position.field), ("Ctrl+G",)),
        Action("&Follow the Run", "Let the run's samples flash by again.", send(stage.follow), ("F",)),
        Action("Back to My &Drawing", "Show your last drawing again.", send(stage.back_to_drawing), ("D",)),
        SEPARATOR,
        Action("&Open a Picture…", "Put a picture or a photo of a digit into the input, or read a whole page.",
               file_actions.open_picture, ("Ctrl+I",), _has_pictures),
        Action("Show the Page", "Show the last picture or drawing of several characters, with each one's answer.",
               sheet("page.PageSheet"), enabled=lambda window: bool(window.link.snapshot.page), key=ActionKey.PAGE),
        Action("Type the &Values…", "Type a value for each input.",
               file_actions.type_values, ("Ctrl+E",), _is_table, key=ActionKey.VALUES),
        Submenu("&Load a Slot", tuple(
            Action(f"Load Slot {slot}", "Show the stored sample.", send(stage.load, slot), (str(slot),))
            for slot in range(SLOTS)
        )),
        Submenu("&Store in a Slot", tuple(
            Action(f"Store in Slot {slot}", "Store the shown sample.", partial(_store, slot), (f"Ctrl+{slot}",))
            for slot in range(SLOTS)
        )),
        SEPARATOR,
        Submenu("&Teach One Step As", partial(_lessons, 1), _has_right_answers),
        Submenu("Teach &Until Predicted As", partial(_lessons, lessons.UNTIL_RIGHT), _has_right_answers),
    ),
    "&Data": (
        Action("&MNIST Digits", "Play with the 70,000 handwritten digits.", send(files.open_built_in, MNIST)),
        Action("&XOR", "Play with the smallest table that needs a hidden layer.", send(files.open_built_in, "xor")),
        Action("Three-Bit &Parity", "Play with a table that asks whether the count of ones is odd.",
               send(files.open_built_in, "parity")),
        SEPARATOR,
        Action("&Open a Data File…", "Open CSV, IDX, NPZ or JSON data.", file_actions.open_data, ("Ctrl+D",)),
        Action("Open a Data &Folder…", "Open IDX files, or pictures with one subfolder a class.",
               file_actions.open_folder),
        SEPARATOR,
        Action("Choose the &Columns…", "Choose the table's answer, and the columns to leave out.",
               send(columns.review), enabled=_is_table_file),
        Action("Type or Edit a &Table…", "Make a small table of your own, or change the present one.",
               sheet("table_editor.TableEditor"), ("Ctrl+T",)),
        Action("&Export the Table…", "Write the table as CSV or JSON.", file_actions.export_table, enabled=_is_table),
        Action("Preview the &Warps…", "See how warps distort the shown sample in training.",
               sheet("warp_preview.WarpPreview"), enabled=_has_pictures),
    ),
    "&View": (
        _preference("Show the &Stage", "With the stage hidden, training runs at full speed.",
                    "stage_hidden", "H", inverted=True),
        Action("Zoom &In", "Look closer at the hidden layers.",
               lambda window: window.stage.zoom_by(1.5), ("+", "=")),
        Action("Zoom &Out", "See more of the hidden layers.",
               lambda window: window.stage.zoom_by(1 / 1.5), ("-",)),
        Action("Show the &Whole Network", "Zoom all the way out.", lambda window: window.stage.zoom_by(0), ("Z",)),
        SEPARATOR,
        Submenu("&Tabs", tuple(
            Action(tab.key, tab.tip, _tab(tab.key), (f"Alt+{tab.digit}",), partial(_suits, tab)) for tab in IN_BAR
        )),
        Action("Tall Ta&bs", "Give the tabs most of the window, or give it back to the stage.",
               lambda window: window.toggle_tall_tabs(), ("B",)),
        SEPARATOR,
        Action("P&resent", "Hide the side panels and enlarge the stage and the text, or bring the panels back.",
               lambda window: window.toggle_presenting(), ("F9",),
               checked=lambda window: window.appearance.is_presenting),
        Action("&Larger Text", "Make all text larger.", lambda window: window.step_text_size(1), ("Ctrl++", "Ctrl+=")),
        Action("S&maller Text", "Make all text smaller.", lambda window: window.step_text_size(-1), ("Ctrl+-",)),
        Submenu("T&heme", (
            _scheme("Follow the &System", "Be light or dark as the desktop is.", Scheme.SYSTEM),
            _scheme("&Dark", "Show light text on a dark ground.", Scheme.DARK),
            _scheme("&Light", "Show dark text on a light ground, which suits a bright room.", Scheme.LIGHT),
        )),
        Action("Blue and Orange &Palette", "Use colours that are easier to tell apart than green and red.",
               lambda window: window.appearance.toggle_palette(),
               checked=lambda window: window.appearance.is_blue_and_orange),
        Action("&Full Screen", "Fill the screen, as for a projector.",
               lambda window: window.toggle_full_screen(), ("F11",)),
    ),
    "E&xperiments": (
        *(
            Action(f"{number}. {each.title}", each.question, send(experiments.start, each.key))
            for number, each in enumerate(EXPERIMENTS, start=1)
        ),
        SEPARATOR,
        Submenu("&Exercises", (
            *(Action(f"Example: {title}", "Open it as a student would.", send(exercises.open_example, title))
              for title in EXAMPLES),
            Action("&Make an Exercise…", "Write steps, goals and questions that start from the present game.",
                   file_actions.make_exercise),
            Action("Mark a &Class…", "Choose the folder of the files that were handed in, and see them in a table.",
                   file_actions.mark_folder),
        )),
        Action("&Sweep…", "Train a list of shapes, settings or seeds in the background.",
               sheet("sweep.SweepSheet"), ("Ctrl+Shift+W",)),
        Action("Score&board", "Your best networks in each weight class.",
               _tab(TabKey.SCORES), enabled=_has_right_answers),
    ),
    "&Help": (
        Action("&Gestures and Keys", "List every gesture and key.", sheet("gestures.Gestures"), ("F1",)),
        Action("G&lossary", "Explain the field's words, starting with the one under the pointer.",
               sheet("glossary.Glossary"), (glossary.KEY,)),
        Action("&About goodgame", "The version, and who made what.", sheet("about.About")),
    ),
}
# fmt: on
