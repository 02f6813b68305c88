"""The settings in which some networks differ, in words."""

from collections.abc import Sequence

from goodgame.engine.layout import Layout
from goodgame.engine.settings import SPECS, Settings


def setting_text(settings: Settings, name: str) -> str:
    """`dropout 0.3`, `optimiser Adam` or `biases on`."""
    spec, value = SPECS[name], getattr(settings, name)
    if name == "last_sample" and not value:
        return "to the last sample"
    if isinstance(value, bool):
        text = "on" if value else "off"
    elif isinstance(value, tuple):
        text = " ".join(value) or "none"
    elif isinstance(value, str):
        text = spec.choices.get(value, value)
    else:
        text = spec.zero_means if spec.zero_means and not value else f"{value:,.10g}"
    return f"{spec.label[0].lower()}{spec.label[1:]} {text}"


def differing_settings(one: Settings, other: Settings) -> list[str]:
    return [name for name in SPECS if getattr(one, name) != getattr(other, name)]


def differences(networks: Sequence[tuple[Layout, Settings | None]]) -> list[str]:
    """For each network, its shape and its value of each setting, but only where they are not all alike.

    A network that was trained elsewhere has None for its settings, since they are not known.
    """
    known = [settings for _, settings in networks if settings]
    names = [name for name in SPECS if len({getattr(settings, name) for settings in known}) > 1]
    shapes_differ = len({str(layout) for layout, _ in networks}) > 1
    return [
        ", ".join(
            [str(layout)] * shapes_differ
            + ([setting_text(settings, name) for name in names] if settings else ["trained elsewhere"])
        )
        for layout, settings in networks
    ]
