"""The 2D and 3D shocks with other grids, plasmas and features, each against the plain deck."""

from dataclasses import replace

from benchmarks.runner import CELL, Case, Keys, Runner, row, table

STEPS = 100
BOTH = (1, 2)
PAIRS = {"particles.species.2.mass": 1}


def plain_shocks(runner: Runner) -> tuple[Case, Case]:
    if runner.on_gpu:
        return Case("gpu_shock_2d").lasting(STEPS), Case("gpu_shock_3d").lasting(STEPS)
    flat, deep = Case("cpu_shock_2d").on_grid(1024, 128), Case("gpu_shock_3d").on_grid(256, 24, 24)
    return flat.lasting(STEPS // 2), deep.lasting(STEPS // 2)


def compare(runner: Runner, plain: Case, variants: dict[str, Case]) -> None:
    name = " x ".join(map(str, plain.cells))
    table(name, "ms a step", "ns a particle-step", "times the plain deck's", "peak MiB")
    base = runner.best(plain)
    for name, case in {"plain": plain, **variants}.items():
        timing = base if case is plain else runner.best(case)
        ratio = timing.particle_ns / base.particle_ns
        row(name, timing.step_ms, timing.particle_ns, ratio, timing.peak_mib)


def ragged(case: Case) -> Case:
    return case.on_grid(*(count - 5 for count in case.cells))


def at_density(case: Case, per_cell: int) -> Case:
    """About as many particles in all."""
    length, width = case.cells
    narrowing = 4 if per_cell > 64 else 1
    cells = length * 8 * narrowing // per_cell, width // narrowing
    return case.on_grid(*cells).edited({"particles.ppc0": per_cell})


def generality(runner: Runner) -> None:
    """Grids, plasmas, particles per cell and filters, and long runs."""
    flat, deep = plain_shocks(runner)
    length, width = flat.cells
    plasmas: dict[str, Keys] = {
        "cold": {"setup.temperature": 0},
        "flowing at gamma 10": {"setup.drift_ux": 10},
        "pairs at kT = 10 m c^2": PAIRS | {"setup.temperature": 10},
    }

    def common(case: Case) -> dict[str, Case]:
        edited = {name: case.edited(keys) for name, keys in plasmas.items()}
        return {"a grid that no tile divides": ragged(case), **edited}

    sweeps = {f"{n} a cell": at_density(flat, n) for n in (1, 2, 64, 1000)}
    sweeps |= {f"{n} passes": flat.edited({"algorithms.current_filters": n}) for n in (0, 2, 32)}
    sweeps["a tenth of the length"] = flat.on_grid(length // 10, width)
    compare(runner, flat, common(flat) | sweeps)
    compare(runner, deep, common(deep))

    shock = flat.on_grid(length // 4, width // (1 if runner.on_gpu else 4))
    shock = shock.edited(PAIRS | {"setup.drift_ux": 0.6, "setup.Bmag": 1.5, "setup.Btheta": 90})
    long_shock = shock.lasting(max(2 * shock.cells[0], 1000))
    window = {
        "grid.moving_window.downstream": shock.cells[0] * CELL / 4,
        "setup.injector_velocity": 1,
    }
    thermal = Case("cpu_thermal_2d_ppc8").on_grid(*((1024, 256) if runner.on_gpu else (64, 32)))
    table("run", "ns a particle-step in its first tenth", "in its last", "ratio")
    for name, case in (
        ("a shock crosses a third of the box", long_shock),
        ("that shock in a moving window", long_shock.edited(window)),
        ("100,000 steps", thermal.edited({"algorithms.current_filters": 2}).lasting(100_000)),
    ):
        timing = runner.run(case)
        first, last = timing.particle_ns_between(0, 0.1), timing.particle_ns_between(0.9, 1)
        row(name, first, last, last / first)


def features(runner: Runner) -> None:
    """Shapes, pushers, the stencil, the injector, and ranks with each transport."""
    flat, deep = plain_shocks(runner)
    shapes: dict[str, Keys] = {f"order {n}": {"algorithms.deposit.order": n} for n in (2, 3)}
    shapes["anti-Cherenkov preset"] = {"algorithms.fieldsolver.preset": "anti_cherenkov"}
    receding = {"setup.filling_fraction": 0.9, "setup.injector_velocity": 1}
    others: dict[str, Keys] = {
        "Vay": {f"particles.species.{s}.pusher": "Vay" for s in BOTH},
        "tracking": {f"particles.species.{s}.tracking": True for s in BOTH},
        "injector receding at c": receding,
    }
    variants = {name: flat.edited(keys) for name, keys in (shapes | others).items()}
    for transport in ("device", "staged", "put"):
        keys = receding | {"simulation.domain.transport": transport}
        variants[f"receding, 2 ranks, {transport}"] = replace(flat.edited(keys), ranks=2)
    compare(runner, flat, variants)
    compare(runner, deep, {name: deep.edited(keys) for name, keys in shapes.items()})
