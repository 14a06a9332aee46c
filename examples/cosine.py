"""A cosine along x is an eigenvector of A, so each step shrinks it by a known factor."""

import numpy as np

import tealeaf

before = np.tile(np.cos(np.pi * (np.arange(60) + 0.5) / 60), (35, 1))
run = tealeaf.Simulation(
    density=np.ones_like(before),
    temperature=before,
    xmax=60,
    initial_timestep=20,
    tl_solver="mg",
    tl_eps=1e-14,
)
for _ in range(5):
    step = run.step()
    print(f"{step.iterations} iterations, with residuals from {step.residual_history[0]:.1e}")
print(f"The cosine has shrunk to {run.temperature[0, 0] / before[0, 0]:.12f}")

x = run.solve(before)
print(f"SciPy finds A x - b within {abs(run.matrix() @ x.ravel() - before.ravel()).max():.0e}")
