"""Every action, declared once. The menus, the shortcuts, the top bar's buttons and Help derive from this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goodgame.session.commands import experiments, files, lessons, playing, shelf, stage, surgery
from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.state import MNIST, SLOTS
from goodgame.ui import dialogs
from goodgame.ui.actions import files as file_actions
from goodgame.ui.actions import neurons as neuron_actions
from goodgame.ui.stage.menus import Entries, class_entries, layer_entries
from goodgame.ui.stage.tray import pen_size, set_pen
from goodgame.ui.tabs.tab_area import TABS

if TYPE_CHECKING:
    from goodgame.ui.window import Window

MOST_LISTED = 100


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    tip: str
    run: Callable[["Window"], object]
    keys: tuple[str, ...] = ()
    enabled: Callable[["Window"], bool] | None = None
    checked: Callable[["Window"], bool] | None = None


@dataclass(frozen=True)
class Submenu:
    text: str
    entries: Callable[["Window"], Mapping[str, Callable[[], object] | Entries]] | tuple[Action, ...]
    """Fixed actions, or a function that lists the entries each time the menu opens."""


def send(command: Callable[..., object], *arguments: Any) -> Callable[["Window"], None]:
    return lambda window: window.link.send(command, *arguments)


def sheet(name: str) -> Callable[["Window"], object]:
    """Opens `module.Class` of `goodgame.ui.sheets`, which is imported only then."""
    module, _, kind = name.partition(".")
    return lambda window: getattr(import_module(f"goodgame.ui.sheets.{module}"), kind).open_over(window, window.link)


def _has_pictures(window: "Window") -> bool:
    return window.link.snapshot.dataset.train.picture is not None


def _is_table(window: "Window") -> bool:
    return not _has_pictures(window)


def _has_classes(window: "Window") -> bool:
    return window.link.snapshot.dataset.train.targets is None


def _recent(window: "Window") -> Entries:
    return {path: window.link.bound(files.open_any, Path(path)) for path in window.link.snapshot.preferences.recent}


def _layers(window: "Window") -> dict[str, Entries]:
    names = ["Input", *(f"Hidden {layer + 1}" for layer in range(len(window.link.snapshot.network.ids))), "Output"]
    return {name: layer_entries(window.link, layer) for layer, name in enumerate(names)}


def _classes(window: "Window") -> dict[str, Entries]:
    return {name: class_entries(window.link, name) for name in window.link.snapshot.network.classes[:MOST_LISTED]}


def _lessons(steps: int, window: "Window") -> Entries:
    link = window.link
    names = link.snapshot.network.classes[:MOST_LISTED]
    return {name: link.bound(lessons.teach, link.shown.sample, name, steps) for name in names}


def _store(slot: int, window: "Window") -> None:
    window.link.send(stage.store, slot, window.link.shown.sample)


def _pen(by: int, window: "Window") -> None:
    set_pen(window.link, pen_size(window.link) + by)


def _preference(name: str, text: str, tip: str, preference: str, *keys: str, inverted: bool = False) -> Action:
    def value(window: "Window") -> bool:
        return bool(getattr(window.link.snapshot.preferences, preference))

    def toggle(window: "Window") -> None:
        window.link.prefer(**{preference: not value(window)})

    return Action(name, text, tip, toggle, keys, checked=lambda window: value(window) != inverted)


def _on_neuron(name: str, text: str, tip: str, command: Callable[..., object], key: str) -> Action:
    run = partial(neuron_actions.send_for_neuron, command)
    return Action(name, text, tip, run, (key,), neuron_actions.has_neuron)


def _select(direction: str, text: str, layers: int, places: int) -> Action:
    run = partial(neuron_actions.move_focus, layers, places)
    return Action(f"select_{direction.lower()}", text, "Move the inspector's focus.", run, (f"Alt+{direction}",))


SEPARATOR = None
MenuItem = Action | Submenu | None

# fmt: off
MENUS: dict[str, tuple[MenuItem, ...]] = {
    "&File": (
        Action("new", "&New Network", "Start a fresh network; the present one goes on the shelf.",
               send(files.new), ("Ctrl+N",)),
        Action("open", "&Open…", "Open a network of goodgame's or another program's.",
               file_actions.open_network, ("Ctrl+O",)),
        Submenu("Open &Recent", _recent),
        SEPARATOR,
        Action("save", "&Save", "Write the network to its file.", file_actions.save, ("Ctrl+S",)),
        Action("save_as", "Save &As…", "Write the network to a new file, in goodgame's format or another.",
               file_actions.save_as, ("Ctrl+Shift+S",)),
        Action("keep", "&Keep on the Shelf", "Keep a copy of the network, to compare or to return to.",
               send(shelf.keep), ("Ctrl+K",)),
        SEPARATOR,
        Action("export_stage", "Export the S&tage…", "Save the stage as a picture.",
               lambda window: dialogs.export_picture(window.stage, window.link, "stage")),
        Submenu("&Export the Tab", lambda window: window.tabs.export_entries()),
        SEPARATOR,
        Action("quit", "&Quit", "Close goodgame; everything is back at the next start.",
               lambda window: window.close(), ("Ctrl+Q",)),
    ),
    "&Edit": (
        Action("undo", "&Undo", "Take back the last change, whatever it was.", send(playing.undo), ("Ctrl+Z",),
               lambda window: window.link.snapshot.history_position > 0),
        Action("redo", "&Redo", "Make the undone change again.", send(playing.redo), ("Ctrl+Shift+Z", "Ctrl+Y"),
               lambda window: window.link.snapshot.history_position < len(window.link.snapshot.history)),
        Action("history", "&History", "List the changes, to jump to any of them.",
               lambda window: window.tabs.open("Log"), ("Ctrl+Shift+H",)),
        SEPARATOR,
        Action("paste", "&Paste a Picture", "Put the picture on the clipboard into the input.",
               file_actions.paste, ("Ctrl+V",), _has_pictures),
        Action("clear", "&Clear the Input", "Wipe the input, ready for a new drawing.",
               lambda window: window.link.shown.clear(), ("C",)),
        Action("wider_pen", "&Wider Pen", "Draw with a wider pen.", partial(_pen, 1), ("]",), _has_pictures),
        Action("finer_pen", "&Finer Pen", "Draw with a finer pen.", partial(_pen, -1), ("[",), _has_pictures),
        _preference("normalise", "Centre &My Digit", "Size and centre drawings as MNIST's digits were.", "normalise"),
    ),
    "&Network": (
        Action("train", "&Train or Pause", "Start, pause or resume training (Space).",
               send(playing.train_or_pause), ("Space", "F5")),
        Action("step", "&Step", "Make one training step.", send(playing.step), ("S",)),
        Action("test", "T&est", "Go through the test samples at the chosen pace.", send(playing.test), ("T",)),
        Action("end_run", "En&d the Run", "Give up the rest of the run, so that Train starts a new one.",
               send(playing.end_run), ("Shift+F5",)),
        Action("reset", "&Reset", "Go back to the untrained weights that the seed gives.",
               send(playing.reset), ("Ctrl+R",)),
        SEPARATOR,
        Action("shape", "Type a S&hape", "Type the size of each layer.",
               lambda window: window.type_into(window.top_bar.shape), ("Ctrl+L",)),
        Submenu("&Layers", _layers),
        Submenu("Inspected &Neuron", (
            _on_neuron("grow", "&Grow One Beside It", "Add a neuron; no prediction changes.", surgery.grow_beside, "G"),
            _on_neuron("remove", "&Remove It", "Take the neuron out.", surgery.remove, "Del"),
            _on_neuron("mute", "&Mute or Unmute It", "Hold its output at zero, or let go.", surgery.toggle_mute, "M"),
            _on_neuron("renew", "Re-&initialise It", "Give the neuron a fresh start.", surgery.reinitialise, "I"),
            _select("Up", "Inspect the One &Above", 0, -1),
            _select("Down", "Inspect the One &Below", 0, 1),
            _select("Left", "Inspect the &Previous Layer", -1, 0),
            _select("Right", "Inspect the &Next Layer", 1, 0),
            Action("pin", "Pin or Un&pin the Inspector", "Keep the inspector where it is while the pointer moves on.",
                   lambda window: window.link.inspection.pin(window.link.inspection.focus), ("P",)),
        )),
        Action("prune", "Remove the Least &Useful Neuron", "Remove the neuron that the training samples miss least.",
               send(surgery.remove_least_useful), ("U",)),
        Action("revive", "Re&vive Dead Neurons", "Give a fresh start to each neuron that never fires.",
               send(surgery.revive), ("V",)),
        SEPARATOR,
        Submenu("&Classes", _classes),
        Action("add_class", "&Add a Class…", "Teach the network a class of your own from a few examples.",
               sheet("new_class.NewClass"), ("Ctrl+Shift+N",), _has_classes),
        Action("all_classes", "Train on All Classes Alike", "Take every class back into training, none boosted.",
               lambda window: window.link.send(playing.configure, left_out=(), boosted=())),
    ),
    "&Sample": (
        Action("next", "&Next", "Show the next sample that passes the filters.",
               lambda window: window.browser.step(1), ("Right",)),
        Action("previous", "&Previous", "Show the previous sample that passes the filters.",
               lambda window: window.browser.step(-1), ("Left",)),
        Action("next_class", "Next &Class", "Browse the next class.",
               lambda window: window.browser.step_class(1), ("Up",)),
        Action("previous_class", "Previous Cl&ass", "Browse the previous class.",
               lambda window: window.browser.step_class(-1), ("Down",)),
        Action("go_to", "&Go to a Number", "Type a sample's number.",
               lambda window: window.type_into(window.browser.position.field), ("Ctrl+G",)),
        Action("follow", "&Follow the Run", "Let the run's samples flash by again.", send(stage.follow), ("F",)),
        Action("drawing", "Back to My &Drawing", "Show your last drawing again.", send(stage.back_to_drawing), ("D",)),
        SEPARATOR,
        Action("picture", "&Open a Picture…", "Put a picture or a photo of a digit into the input.",
               file_actions.open_picture, ("Ctrl+I",), _has_pictures),
        Action("values", "Type the &Values…", "Type a value for each input.",
               file_actions.type_values, ("Ctrl+E",), _is_table),
        Submenu("&Load a Slot", tuple(
            Action(f"load_{slot}", f"Load Slot {slot}", "Show the stored sample.", send(stage.load, slot), (str(slot),))
            for slot in range(SLOTS)
        )),
        Submenu("&Store in a Slot", tuple(
            Action(f"store_{slot}", f"Store in Slot {slot}", "Store the shown sample.",
                   partial(_store, slot), (f"Ctrl+{slot}",))
            for slot in range(SLOTS)
        )),
        SEPARATOR,
        Submenu("&Teach One Step As", partial(_lessons, 1)),
        Submenu("Teach &Until Predicted As", partial(_lessons, lessons.UNTIL_RIGHT)),
    ),
    "&Data": (
        Action("mnist", "&MNIST Digits", "Play with the 70,000 handwritten digits.", send(files.open_built_in, MNIST)),
        Action("xor", "&XOR", "Play with the smallest table that needs a hidden layer.",
               send(files.open_built_in, "xor")),
        Action("parity", "Three-Bit &Parity", "Play with a table that asks whether the count of ones is odd.",
               send(files.open_built_in, "parity")),
        SEPARATOR,
        Action("open_data", "&Open a Data File…", "Open CSV, IDX, NPZ or JSON data.",
               file_actions.open_data, ("Ctrl+D",)),
        Action("open_folder", "Open a Data &Folder…", "Open IDX files, or pictures with one subfolder a class.",
               file_actions.open_folder),
        SEPARATOR,
        Action("table", "Type or Edit a &Table…", "Make a small table of your own, or change the present one.",
               sheet("table_editor.TableEditor"), ("Ctrl+T",)),
        Action("export_table", "&Export the Table…", "Write the table as CSV or JSON.",
               file_actions.export_table, enabled=_is_table),
        Action("warps", "Preview the &Warps…", "See how warps distort the shown sample in training.",
               sheet("warp_preview.WarpPreview"), enabled=_has_pictures),
    ),
    "&View": (
        _preference("stage", "Show the &Stage", "With the stage hidden, training runs at full speed.",
                    "stage_hidden", "H", inverted=True),
        Action("zoom_in", "Zoom &In", "Look closer at the hidden layers.",
               lambda window: window.stage.zoom_by(1.5), ("Ctrl++", "Ctrl+=")),
        Action("zoom_out", "Zoom &Out", "See more of the hidden layers.",
               lambda window: window.stage.zoom_by(1 / 1.5), ("Ctrl+-",)),
        Action("zoom_fit", "Show the &Whole Network", "Zoom all the way out.",
               lambda window: window.stage.zoom_by(0), ("Z",)),
        SEPARATOR,
        Submenu("&Tabs", tuple(
            Action(f"tab_{tab.title.lower()}", tab.title, tab.tip,
                   partial(lambda title, window: window.tabs.open(title), tab.title),
                   (f"Alt+{place % 10}",) * (place <= 10))
            for place, tab in enumerate(TABS, start=1)
        )),
        Action("tall_tabs", "Tall Ta&bs", "Give the tabs most of the window, or give it back to the stage.",
               lambda window: window.toggle_tall_tabs(), ("B",)),
        SEPARATOR,
        Action("palette", "Blue and Orange &Palette", "Use colours that are easier to tell apart than green and red.",
               lambda window: window.toggle_palette(), checked=lambda window: window.palette_name != "green and red"),
        Action("full_screen", "&Full Screen", "Fill the screen, as for a projector.",
               lambda window: window.toggle_full_screen(), ("F11",)),
    ),
    "E&xperiments": (
        *(
            Action(f"experiment_{each.key}", f"{number}. {each.title}", each.question,
                   send(experiments.start, each.key))
            for number, each in enumerate(EXPERIMENTS, start=1)
        ),
        SEPARATOR,
        Action("sweep", "&Sweep…", "Train a list of shapes, settings or seeds in the background.",
               sheet("sweep.SweepSheet"), ("Ctrl+Shift+W",)),
        Action("scores", "Score&board", "Your best networks in each weight class.",
               lambda window: window.tabs.open("Scores")),
    ),
    "&Help": (
        Action("help", "&Gestures and Keys", "List every gesture and key.", sheet("gestures.Gestures"), ("F1",)),
        Action("about", "&About goodgame", "The version, and who made what.", sheet("about.About")),
    ),
}
# fmt: on
