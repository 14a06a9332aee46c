"""Decks of bodies, as dictionaries: solved by TeaLeaf, and independently by direct solves."""

import numpy as np
import pytest
import scipy.sparse as sp
import yaml
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

import support
from field_files import read

SIGMA, GAMMA = 5.670374419e-8, 1 - 0.5**0.5


def edges_along(deck, a):
    edges = [float(deck.get(a + "min", 0))]
    zones = deck.get("zones", {}).get(a) or [
        {"to": deck.get(a + "max", 100), "cells": deck[a + "_cells"]}
    ]
    for zone in zones:
        widths = float(zone.get("growth", 1)) ** np.arange(zone["cells"])
        edges += list(
            edges[-1] + np.cumsum(widths) / widths.sum() * (float(zone["to"]) - edges[-1])
        )
    return np.array(edges)


class Body:
    def __init__(self, deck):
        self.deck, self.states = deck, deck["states"]
        self.axes = "zyx" if "z_cells" in deck or "z" in deck.get("zones", {}) else "yx"
        edges = [edges_along(deck, a) for a in self.axes]
        low, h = (
            np.meshgrid(*[f(e) for e in edges], indexing="ij") for f in (lambda e: e[:-1], np.diff)
        )
        label = np.zeros(h[0].shape, int)
        for n, s in enumerate(self.states[1:], 1):
            at = [float(s[a + "min"]) + w.min() / 100 for a, w in zip(self.axes, h, strict=False)]
            if "radius" in s:
                inside = (
                    sum((x + w / 2 - p) ** 2 for x, w, p in zip(low, h, at, strict=False))
                    <= float(s["radius"]) ** 2
                )
            else:
                inside = np.all(
                    [
                        (x + w >= p) & (x < float(s[a + "max"]) - w.min() / 100)
                        for x, w, p, a in zip(low, h, at, self.axes, strict=False)
                    ],
                    0,
                )
            label[inside] = n
        self.shape, self.label, self.h = label.shape, label.ravel(), [w.ravel() for w in h]
        self.volume = np.prod(self.h, 0)
        self.solid = ~np.array([s.get("outside", False) for s in self.states])[self.label]
        self.contact = np.zeros((len(self.states),) * 2)
        for c in deck.get("contacts", []):
            i, j = np.subtract(c["states"], 1)
            self.contact[i, j] = self.contact[j, i] = float(c["resistance"])
        index = np.arange(label.size).reshape(label.shape)
        self.faces, self.surfaces = [], []  # (axis, cells, neighbours); (name, rule, axis, cells)
        for n, a in enumerate(self.axes):
            i, j = np.delete(index, -1, n).ravel(), np.delete(index, 0, n).ravel()
            if deck.get("periodic_" + a) and index.shape[n] > 1:
                i, j = index.ravel(), np.roll(index, -1, n).ravel()
            both = self.solid[i] & self.solid[j]
            self.faces.append((n, i[both], j[both]))
            for m, s in enumerate(self.states):
                if s.get("outside") and {"temperature", "flux"} & set(s):
                    cells = [p[self.solid[p] & (self.label[q] == m)] for p, q in ((i, j), (j, i))]
                    self.surfaces.append((f"state_{m + 1}", s, n, np.concatenate(cells)))
            for side, end in ((a + "min", 0), (a + "max", -1)):
                if rule := deck.get("boundaries", {}).get(side):
                    cells = index.take(end, n).ravel()
                    self.surfaces.append((side, rule, n, cells[self.solid[cells]]))

    def value(self, given, x):
        """A number, or a table's value at x. At a jump, that is the one before it."""
        if not str(given).startswith("@"):
            return float(given) + 0 * x
        knots, values = np.array(self.deck["tables"][given[1:]], float).T
        return np.interp(-x, -knots[::-1], values[::-1])

    def each_cell(self, of_state, u):
        out = np.zeros(u.size)
        for n, s in enumerate(self.states):
            if not s.get("outside"):
                out[self.label == n] = of_state(s, u[self.label == n])
        return out

    def enthalpy(self, state, u):
        given = state.get("capacity", 1)
        if not str(given).startswith("@"):
            return float(given) * u
        knots, values = np.array(self.deck["tables"][given[1:]], float).T
        below = np.concatenate([[0], np.cumsum(np.diff(knots) * (values[1:] + values[:-1]) / 2)])
        n = np.clip(np.searchsorted(knots, u) - 1, 0, None)
        return below[n] + (u - knots[n]) * (values[n] + self.value(given, u)) / 2

    def heating(self, u, t):
        """The heat that each cell gains in unit time; minus its slope; each surface's flow."""
        gain = self.volume * self.each_cell(lambda s, v: self.value(s.get("source", 0), t), u)
        c = [
            self.each_cell(
                lambda s, v, a=a: self.value(s.get("conductivity_" + a, s.get("conductivity")), v),
                u,
            )
            for a in self.axes
        ]
        with np.errstate(divide="ignore"):
            half = [w / (2 * k) for w, k in zip(self.h, c, strict=False)]
        slope, leak, flows = sp.csr_matrix((u.size,) * 2), np.zeros(u.size), {}
        eye = sp.identity(u.size, format="csr")
        for n, i, j in self.faces:
            apart = half[n][i] + half[n][j]
            if self.deck.get("tl_face_mean") == "arithmetic":
                with np.errstate(divide="ignore"):
                    apart = (self.h[n][i] + self.h[n][j]) / (c[n][i] + c[n][j])
            g = self.volume[i] / self.h[n][i] / (apart + self.contact[self.label[i], self.label[j]])
            gradient = eye[j] - eye[i]
            gain, slope = (
                gain - gradient.T @ (g * (gradient @ u)),
                slope + gradient.T @ sp.diags(g) @ gradient,
            )
        for name, rule, n, i in self.surfaces:
            i = i[np.isfinite(half[n][i])]
            far, film, flux, black = (
                self.value(rule.get(k, 0), t)
                for k in ("temperature", "transfer", "flux", "emissivity")
            )
            if "temperature" in rule and not {"transfer", "emissivity"} & set(rule):
                q, g = (far - u[i]) / half[n][i], 1 / half[n][i]
            else:
                skin = u[i].copy()
                for _ in range(40 if black else 2):  # Newton, for the surface's temperature
                    q = flux + film * (far - skin) + black * SIGMA * (far**4 - skin**4)
                    g = film + 4 * black * SIGMA * skin**3
                    skin += (q * half[n][i] - skin + u[i]) / (1 + g * half[n][i])
                g = g / (1 + g * half[n][i])
            area = self.volume[i] / self.h[n][i]
            np.add.at(gain, i, area * q)
            np.add.at(leak, i, area * g)
            flows[name] = flows.get(name, 0) + float(area @ q)
        return gain, slope + sp.diags(leak), leak, flows

    def stage(self, u, known, t, dt):
        """Solves enthalpy(u) = known + dt heating(u, t), or with no dt, heating(u, t) = 0."""
        for _ in range(3000):
            gain, slope, leak, _flows = self.heating(u, t)
            capacity = self.volume * self.each_cell(
                lambda s, v: self.value(s.get("capacity", 1), v), u
            )
            if dt:
                slope, free = slope + sp.diags(capacity / dt), self.solid
                gain = gain + (known - self.volume * self.each_cell(self.enthalpy, u)) / dt
            else:  # a part that no held temperature reaches settles at its mean
                slope.eliminate_zeros()
                part = connected_components(slope)[1]
                free = self.solid & (np.bincount(part, leak) > 0)[part]
                mean = np.bincount(part, capacity * u) / np.maximum(
                    np.bincount(part, capacity), 1e-300
                )
                u = np.where(self.solid & ~free, mean[part], u)
            change = np.zeros(u.size)
            change[free] = splu(
                slope[free][:, free].tocsc(),
                permc_spec="MMD_AT_PLUS_A",
                options={"SymmetricMode": True},
            ).solve(gain[free])
            if abs(change).max() <= 1e-11 * abs(u).max():
                return u + change
            for n, s in enumerate(self.states):  # a cell stops just past its capacity's next knot
                if dt and str(s.get("capacity")).startswith("@"):
                    for knot, _ in self.deck["tables"][s["capacity"][1:]]:
                        cross = (self.label == n) & (
                            (u - float(knot)) * (u + change - float(knot)) < 0
                        )
                        change[cross] = float(knot) - u[cross] + 1e-9 * np.sign(change[cross])
            u = u + change
        raise ArithmeticError("no convergence")

    def solve(self):
        u = self.each_cell(lambda s, v: float(s.get("temperature", 0)), np.zeros(self.label.size))
        if self.deck.get("tl_steady"):
            u, t = self.stage(u, 0, 0.0, 0), 0.0
        else:
            dt = float(self.deck["initial_timestep"])
            for n in range(self.deck["end_step"]):
                known, t = self.volume * self.each_cell(self.enthalpy, u), (n + 1) * dt
                if self.deck.get("tl_time_order", 1) == 1:
                    u = self.stage(u, known, t, dt)
                    continue
                u = self.stage(u, known, (n + GAMMA) * dt, GAMMA * dt)
                gained = self.volume * self.each_cell(self.enthalpy, u) - known
                u = self.stage(u, known + gained * (1 - GAMMA) / GAMMA, t, GAMMA * dt)
        return np.where(self.solid, u, np.nan).reshape(self.shape), self.heating(u, t)[3]


def run_deck(folder, deck, *arguments, **options):
    """The run, and its last temperatures."""
    (folder / "body.yaml").write_text(yaml.safe_dump(deck))
    run = support.run(folder, "body.yaml", "--dump", "body.h5", *arguments, **options)
    return run, read(folder / "body.h5")["temperature"] if run.status == 0 else None


def assert_right(folder, deck, *arguments, **options):
    """To what every run promises: 1e-5 of the range, and 1e-4 of the largest flow."""
    temperature, flows = Body(deck).solve()
    run, found = run_deck(folder, deck, *arguments, **options)
    solid = np.isfinite(temperature)
    assert abs(found - temperature)[solid].max() <= 1e-5 * np.ptp(temperature[solid])
    largest = max(map(abs, flows.values()), default=0)
    assert run.report["heat_flow"] == pytest.approx(flows, abs=1e-4 * largest)
    assert abs(run.report["checks"]["energy_drift"]) < 1e-6
    assert not run.report["warnings"]
    return run


def random_deck(seed, cells=None):
    """A little of everything, with each box's faces on the cells' edges."""
    random = np.random.default_rng(seed)
    axes = "xyz" if (len(cells) == 3 if cells else seed % 2) else "xy"
    cells = cells or random.integers(4, 9 if "z" in axes else 17, len(axes)).tolist()

    def chance(share):
        return bool(random.random() < share)

    def between(low, high):
        return float(low * (high / low) ** random.random())

    deck = {"zones": {}, "boundaries": {}, "tables": {}}
    is_steady = chance(0.35)
    steps = {"initial_timestep": 0.125, "end_step": 3, "tl_time_order": 1 + chance(0.5)}
    deck |= {"tl_steady": True} if is_steady else steps
    for axis, count in zip(axes, cells, strict=True):
        first = {"to": 0.4, "cells": count // 2, "growth": between(0.1, 10) ** (2 / count)}
        if chance(0.7) and count > 1:
            deck["zones"][axis] = [first, {"to": 1.1, "cells": count - count // 2}]
        else:
            deck |= {axis + "_cells": count, axis + "max": 1.1}

    def table(points):
        name = f"t{len(deck['tables'])}"
        deck["tables"][name] = points
        return "@" + name

    def in_time(low, high):
        points = [[time, between(low, high)] for time in (0, 0.25, 0.25, 0.4)]
        return table(points) if chance(0.3) else between(low, high)

    def in_temperature(low, high):
        base = between(low, high)
        points = [[degrees, base * between(0.5, 2)] for degrees in (320, 400, 480)]
        return table(points) if chance(0.25) else base

    def surface():
        rule = {"temperature": in_time(300, 500)}
        rule |= {"transfer": in_time(0.5, 20)} if chance(0.5) else {}
        rule |= {"emissivity": in_time(0.1, 1)} if chance(0.3) else {}
        return rule | ({"flux": in_time(10, 100)} if len(rule) > 1 and chance(0.4) else {})

    def solid(may_insulate):
        state = {"conductivity": in_temperature(0.05, 20), "capacity": in_temperature(0.5, 5)}
        state |= {"conductivity_" + a: in_temperature(0.05, 20) for a in axes if chance(0.2)}
        if may_insulate and chance(0.25):
            state = {"conductivity": 0, "capacity": 2}
        state |= {"source": in_time(10, 500)} if chance(0.4) and not is_steady else {}
        return state | {"temperature": between(300, 500)}

    deck["states"] = [solid(False)]
    for _ in range(4):
        state = (
            {"outside": True, **(surface() if chance(0.7) else {})} if chance(0.4) else solid(True)
        )
        state["geometry"] = "rectangle"
        for axis, count in zip(axes, cells, strict=True):
            edges, low = edges_along(deck, axis), random.integers(0, count)
            high = min(count, low + random.integers(1, count // 2 + 2))
            state |= {axis + "min": float(edges[low]), axis + "max": float(edges[high])}
        deck["states"].append(state)
    solids = [n for n, state in enumerate(deck["states"], 1) if "outside" not in state]
    deck["contacts"] = [{"states": [n, 1], "resistance": between(0.01, 1)} for n in solids[1::2]]

    deck["boundaries"] = {"xmin": surface(), "xmax": surface()}
    for axis in axes[1:]:
        if chance(0.3):
            deck["periodic_" + axis] = True
        elif chance(0.5):
            deck["boundaries"][axis + "max"] = (
                surface() if is_steady else {"flux": in_time(10, 100)}
            )
    return deck | ({"tl_face_mean": "arithmetic"} if chance(0.15) else {})
