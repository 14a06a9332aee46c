"""What studies do differently for some solvers. Any other gets the defaults, and needs no entry."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Traits:
    # Other TeaLeaf codes have it too, under both stopping rules.
    is_in_peers: bool = False
    # The deck's dialect then sets when it leaves CG, and each code counts iterations its own way.
    starts_with_cg: bool = False
    # It builds the answer from powers of A, and so keeps the total energy at every iteration.
    conserves_energy: bool = False
    # A study may choose its form, with --cg-form.
    has_forms: bool = False
    # It is run only on request. Rounding holds its relative rule near 1e-8.
    is_slow: bool = False
    # After so many iterations, a step on a small mesh has stalled, as some peers do.
    patience: int = 1_000_000

    # Fixed work, the same on any machine, that ends near or before the rounding error.
    weak_iterations: int = 200
    cpu_work: tuple[int, int] = (1, 50)  # steps, and the iterations in each
    gpu_work: tuple[int, int] = (2, 2000)  # long enough for the joules to be read


_CG = Traits(is_in_peers=True, conserves_energy=True, patience=10_000)
_POLYNOMIAL = replace(_CG, starts_with_cg=True)
_SPECIAL = {
    "jacobi": Traits(is_in_peers=True, is_slow=True, gpu_work=(1, 3000)),
    "cg": replace(_CG, has_forms=True),
    "chebyshev": replace(_POLYNOMIAL, cpu_work=(1, 150), gpu_work=(5, 3000)),
    "ppcg": replace(_POLYNOMIAL, weak_iterations=100, cpu_work=(1, 40), gpu_work=(2, 200)),
    "multigrid": Traits(patience=10_000, weak_iterations=10, cpu_work=(2, 10), gpu_work=(80, 10)),
}


def traits_of(solver: str) -> Traits:
    return _SPECIAL.get(solver, Traits())
