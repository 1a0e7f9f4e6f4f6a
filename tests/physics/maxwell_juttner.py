"""Compares a sample of four-velocities with the drifting Maxwell-Juttner distribution."""

import numpy as np
from experiment import lorentz_factor, within


def rest_frame_shares(theta):
    """A fine grid of gamma - 1, and the share of the gas at each point."""
    root = (np.arange(20_000) + 0.5) * 7 / 20_000
    kinetic = theta * root**2
    weight = np.sqrt(kinetic * (kinetic + 2)) * (1 + kinetic) * np.exp(-(root**2)) * root
    return kinetic, weight / weight.sum()


def sigmas(values, expected):
    """The error of a sample's mean, in standard errors."""
    return (values.mean() - expected) / (values.std() / np.sqrt(values.size))


def assert_maxwell_juttner(name, u, theta, drift):
    """Every component of the particle flux and of the stress-energy tensor, and the spectrum in
    the rest frame, within 5 standard errors: chance fails one comparison in two million."""
    kinetic, share = rest_frame_shares(theta)
    enthalpy = 1 + kinetic @ share + theta
    flow = np.array([lorentz_factor(drift), *drift])
    tensor = enthalpy * np.outer(flow, flow) + theta * np.diag([-1, 1, 1, 1])
    four = np.array([lorentz_factor(u), *u])

    errors = [sigmas(four[a] / four[0], flow[a] / flow[0]) for a in range(1, 4)]
    for a in range(4):
        errors += [
            sigmas(four[a] * four[b] / four[0], tensor[a, b] / flow[0]) for b in range(a + 1)
        ]
    # A boost weighs directions, and leaves the spectrum of rest-frame energies as it is.
    rest_kinetic = flow[0] * four[0] - flow[1:] @ u - 1
    for quantile in (0.01, 0.1, 0.5, 0.9, 0.99):
        errors.append(sigmas(rest_kinetic < np.interp(quantile, share.cumsum(), kinetic), quantile))
    within(f"{name}, moments in sigma", errors, 5)
