"""Find the shock front, and measure its speed and the jump across it in the wall frame."""

from dataclasses import dataclass

import numpy as np

from foreshock.run import Run, Species
from foreshock.series import SPACE, Array, RunError

FRONT_DENSITY = 1.8  # in upstream densities
SMOOTHING_LENGTH = 4.0  # in scales.skindepth0
SETTLING_SHARE = 0.3  # of the run, left out of the fit while the shock forms
DOWNSTREAM = np.array([0.2, 0.8])  # shares of the way from the wall to the front


@dataclass(frozen=True)
class Shock:
    """Temperatures are kT / (m0 c^2), by species; None where there are no particles to measure."""

    time: float
    front: float
    speed: float
    compression: float
    field_compression: float | None  # of the mean B across x
    temperature_across_b: list[float] | None
    temperature_along_b: list[float] | None
    temperature_sum: float | None  # across B: twice the mean by density, as T_1 + T_2 is


def density_profile(run: Run, index: int = -1) -> tuple[Array, Array]:
    """Places, and all species together in upstream densities, from whichever moments were saved."""
    masses = {species.number: species.mass for species in run.species}
    everyone = "_".join(map(str, masses))
    mean_mass = sum(species.density * species.mass for species in run.species)
    recipes = [
        {"N": 1.0},
        {f"N_{everyone}": 1.0},
        {f"N_{number}": 1.0 for number in masses},
        {f"Rho_{number}": 1 / mass for number, mass in masses.items()},
        {"Rho": 1 / mean_mass},
        {f"Rho_{everyone}": 1 / mean_mass},
    ]
    series = run.fields_or_profiles
    saved = series.keys()
    for weights in recipes:
        if all(name in saved for name in weights):
            x, terms = zip(*(series.plain_profile(name, index) for name in weights), strict=True)
            return x[0], np.dot(list(weights.values()), terms)
    listed = ", ".join(saved) or "nothing"
    raise RunError(
        f"finding the shock needs N or Rho of every species; {series.name}/ has {listed}"
    )


def find_front(
    run: Run, x: Array, density: Array, threshold: float = FRONT_DENSITY
) -> float | None:
    """The last x where the smoothed density is above `threshold`."""
    spacing = np.ptp(run.deck["grid"]["extent"][0]) / len(x)
    length = SMOOTHING_LENGTH * run.deck["scales"]["skindepth0"]
    cells = int(np.clip(round(length / spacing), 1, len(x)))
    smooth = np.convolve(density, np.ones(cells) / cells, mode="same")
    dense = x[smooth > threshold]
    return float(dense[-1]) if dense.size else None


def measure_shock(run: Run, threshold: float = FRONT_DENSITY) -> Shock:
    """The shock at the newest dump of the fields."""
    times = run.fields_or_profiles.times
    settled = np.flatnonzero(times >= SETTLING_SHARE * times[-1]).tolist()
    fronts = [(times[i], find_front(run, *density_profile(run, i), threshold)) for i in settled]
    track = np.array([point for point in fronts if point[1] is not None])
    time, front = fronts[-1]
    if len(track) < 2 or front is None:
        raise RunError(
            f"no shock to measure: the density passes {threshold:g} in {len(track)} of the last "
            f"{len(settled)} field dumps, and must in the newest and one more; run longer, dump "
            "more often or lower --threshold"
        )

    window = _downstream(run, front, run.fields_or_profiles.steps[-1])
    field = None
    if all(f"B{axis}" in run.fields_or_profiles for axis in SPACE):
        field = np.array(
            [_mean(*run.fields_or_profiles.plain_profile(f"B{axis}"), window) for axis in SPACE]
        )
    field_compression = None
    upstream_across = np.hypot(*run.upstream_b[1:])
    if field is not None and upstream_across > 1e-6 * abs(run.upstream_b[0]):
        field_compression = float(np.hypot(*field[1:]) / upstream_across)

    across, along = _temperatures(run, track, field) or (None, None)
    densities = [species.density for species in run.species]
    return Shock(
        time=float(time),
        front=front,
        speed=float(np.polyfit(track[:, 0], track[:, 1], 1)[0]),
        compression=_mean(*density_profile(run), window),
        field_compression=field_compression,
        temperature_across_b=across,
        temperature_along_b=along,
        temperature_sum=2 * float(np.dot(densities, across)) if across else None,
    )


def _downstream(run: Run, front: float, step: int) -> Array:
    wall = run.box_range(step)[0]
    return np.asarray(wall + DOWNSTREAM * (front - wall))


def _mean(x: Array, profile: Array, window: Array) -> float:
    inside = profile[(window[0] <= x) & (x <= window[1])]
    if not inside.size:
        raise RunError("no shock to measure: the front has not left the wall; run longer")
    return float(inside.mean())


def _temperatures(
    run: Run, track: Array, field: Array | None
) -> tuple[list[float], list[float]] | None:
    """Across and along the downstream field, or x where there is none, from the newest dump."""
    if len(run.particles.species) < len(run.species) or run.particles.times[-1] < track[0, 0]:
        return None
    front = float(np.interp(run.particles.times[-1], *track.T))
    window = _downstream(run, front, run.particles.steps[-1])
    axis = np.array([1.0, 0, 0])
    if run.magnetized:
        axis = run.upstream_b if field is None else field
    axis = axis / np.linalg.norm(axis)

    across, along = [], []
    for species in run.species:
        tensor = _temperature_tensor(run, species, window)
        if tensor is None:
            return None
        along.append(float(axis @ tensor @ axis))
        across.append((float(np.trace(tensor)) - along[-1]) / 2)
    return across, along


def _temperature_tensor(run: Run, species: Species, window: Array) -> Array | None:
    """Pressure over density, m (<u v> - <u><v>), which holds for a slow bulk flow at any heat."""
    count, sum_u, sum_v, sum_uv = 0, np.zeros(3), np.zeros(3), np.zeros((3, 3))
    for block in run.particles.plain_blocks(species.number, ["x", "ux", "uy", "uz"]):
        inside = (window[0] <= block[0]) & (block[0] < window[1])
        u = block[1:, inside]
        v = u / np.sqrt(1 + (u**2).sum(axis=0))
        count += int(inside.sum())
        sum_u += u.sum(axis=1)
        sum_v += v.sum(axis=1)
        sum_uv += u @ v.T
    if count < 2:
        return None
    return species.mass * (sum_uv - np.outer(sum_u, sum_v) / count) / (count - 1)
