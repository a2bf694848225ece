"""Write heston.json: call prices by SciPy, from Heston's two probabilities and adaptive quadrature."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.integrate import quad


def call(v0: float, kappa: float, theta: float, xi: float, rho: float, years: float, k: float) -> float:
    """Return the price of a call on a forward of 1, struck at exp(k)."""

    def probability(half: float, b: float) -> float:
        def integrand(u: float) -> float:
            a = b - rho * xi * 1j * u
            d = np.sqrt(a * a - xi * xi * (2j * half * u - u * u))
            g, e = (a - d) / (a + d), np.exp(-d * years)
            level = kappa * theta * ((a - d) * years - 2 * np.log((1 - g * e) / (1 - g)))
            start = v0 * (a - d) * (1 - e) / (1 - g * e)
            return float((np.exp((level + start) / xi**2 - 1j * u * k) / (1j * u)).real)

        edges = np.concatenate([[0], np.geomspace(0.01, 1e5, 400)])
        parts = (quad(integrand, a, b, epsabs=1e-14, limit=500)[0] for a, b in pairwise(edges))
        return 0.5 + float(sum(parts)) / np.pi

    return probability(0.5, kappa - rho * xi) - float(np.exp(k)) * probability(-0.5, kappa)


def main() -> None:
    """Price random markets, then the corners that are hardest to integrate."""
    random = np.random.default_rng(1)
    low, high = np.log([0.005, 0.1, 0.005, 0.1]), np.log([1, 10, 0.6, 2])
    markets = [
        (*np.exp(random.uniform(low, high)), random.uniform(-0.95, 0.5), np.exp(random.uniform(-4, 1.6)))
        for _ in range(24)
    ]
    markets += [(0.005, 0.1, 0.005, 2, rho, years) for rho in (-0.95, 0.5) for years in (0.02, 5)]
    cases = []
    for market in markets:
        v0, kappa, theta, xi, rho, years = (float(f"{x:.3g}") for x in market)
        ks = [round(z * float(np.sqrt(v0 * years)), 4) for z in (-4, -1, 0, 2)]
        calls = [round(call(v0, kappa, theta, xi, rho, years, k), 13) for k in ks]
        case = {"v0": v0, "kappa": kappa, "theta": theta, "xi": xi, "rho": rho, "years": years, "ks": ks, "calls": calls}
        cases.append(json.dumps(case))
    Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(cases) + "\n]\n")


main()
