"""Which settings of a panel the site has: its main control finely, in a few rows of the other controls."""

from contextlib import suppress
from itertools import product
from math import prod
from typing import Any, NamedTuple

from qlib.panels import controls as kinds
from qlib.panels.panel import Panel

MOST_FRAMES = 700  # a panel's share of the site; its main slider is thinned to keep near this
MOST_ROWS = 32  # when gaps are filled; each row may mean training afresh
FINEST, COARSEST = 101, 21  # values of a thinned slider
STRIDES = (1, 2, 4, 5, 10, 20, 50, 100)  # these keep round numbers round

Setting = dict[str, Any]


class Stop(NamedTuple):
    position: Any  # stops are compared by this, since a value may be a whole task
    value: Any
    readout: str


class State(NamedTuple):
    """A panel as it stands after some of its controls were moved."""

    stops: dict[str, Stop]
    hidden: list[str]  # controls that are out of sight
    secret: list[str]  # sliders whose readout would give an answer away


def state_after(panel: Panel, setting: Setting) -> State:
    """Move the controls. That refuses a value they lack, and shows what each move hides."""
    state = State({}, [], [])
    panel.assign(setting)
    for name, control in panel.controls.items():
        state.stops[name] = Stop(kinds.position_of(control), panel.values[name], kinds.readout_of(control))
        if control.layout.display == "none" or control.layout.visibility == "hidden":
            state.hidden.append(name)
        if not getattr(control, "readout", True):
            state.secret.append(name)
    return state


def _possible_states(panel: Panel, settings: list[Setting]) -> list[State]:
    """A lesson's settings are for its own data. With a lecturer's, the sliders may not reach them all."""
    before = panel.values
    states = []
    for setting in settings:
        with suppress(ValueError):
            states.append(state_after(panel, setting))
        panel.assign(before)
    return states


def _combinations(panel: Panel, choices: dict[str, list]) -> list[State]:
    return _possible_states(
        panel, [dict(zip(choices, one, strict=True)) for one in product(*choices.values())]
    )


def _in_order(stops: list[Stop]) -> list[Stop]:
    return sorted({stop.position: stop for stop in stops}.values())


def _thinned(control: Any, rows: int) -> list:
    """A slider's values, at a stride that keeps near the panel's share of frames. A chooser keeps all."""
    values = kinds.values_of(control)
    if not kinds.is_slider(control):
        return values
    most = min(max(MOST_FRAMES // rows, COARSEST), FINEST)
    stride = next((one for one in STRIDES if len(values[::one]) <= most), len(values) // most + 1)
    return [*values[::stride], values[-1]]


class Grid:
    """Every row is drawn at every stop of `main`. The first row is the panel as it opens."""

    def __init__(self, panel: Panel, asked: list[Setting]) -> None:
        self.main, offered = panel.offered
        possible = _possible_states(panel, asked)
        self.asked = possible if len(possible) == len(asked) else []  # its questions then need the notebook
        states = _combinations(panel, {name: [panel.values[name], *offered[name]] for name in offered})
        states += self.asked
        self.opening = states[0]
        self.stops = {name: _in_order([state.stops[name] for state in states]) for name in panel.controls}
        self.rows = self._distinct(states)
        if self.main:
            values = _thinned(panel.controls[self.main], len(self.rows))
            more = [state.stops[self.main] for state in _combinations(panel, {self.main: values})]
            self.stops[self.main] = _in_order(self.stops[self.main] + more)

        # Draw every combination of the stops, if there is room, so that no control need move another.
        others = {name: [one.value for one in self.stops[name]] for name in self.stops if name != self.main}
        every_row, every_frame = (prod(map(len, stops.values())) for stops in (others, self.stops))
        if every_row <= MOST_ROWS and every_frame <= MOST_FRAMES:
            self.rows = self._distinct(self.rows + _combinations(panel, others))

    def _distinct(self, states: list[State]) -> list[State]:
        """One state for each way of setting the controls other than the main one."""

        def row_of(state: State) -> tuple:
            return tuple(stop.position for name, stop in state.stops.items() if name != self.main)

        return list({row_of(state): state for state in states}.values())

    def places(self, state: State) -> dict[str, int]:
        """Where each control stands, among the stops that the site has of it."""
        positions = {name: [stop.position for stop in stops] for name, stops in self.stops.items()}
        return {name: positions[name].index(stop.position) for name, stop in state.stops.items()}

    def settings_in(self, row: State) -> list[Setting]:
        values = {name: stop.value for name, stop in row.stops.items()}
        return [values | {self.main: stop.value} for stop in self.stops[self.main]] if self.main else [values]
