"""One request for a GPU from each job that can use one, in the terms that its site has chosen.

SLURM's plugin passes on each of `gpu`, `gres` and `gpu_model` that it finds. So a site's `gres`
would stand beside our `--gpus`, and its `gpu_model` would reach jobs that want no GPU.
"""

from collections.abc import Callable
from typing import Any

_USES_GPU = "gpu_jobs"
"""A resource that is 1 for each job that can use a GPU, however that is asked for."""
_SETTLED = ("gpu", "gres", "gpu_model")


def with_gpu_use(declared: dict[str, Any]) -> dict[str, Any]:
    return declared | ({_USES_GPU: declared["gpu"]} if "gpu" in declared else {})


def settle_gpu_request(resources: Any) -> None:
    """Changes a rule's resources, among which Snakemake has put those of the profiles."""
    if not {"gres", "gpu_model"} & resources.keys():
        return
    stated = {name: resources[name] for name in (_USES_GPU, *_SETTLED) if name in resources}

    def settled(name: str) -> Callable[..., Any]:
        # Snakemake passes these by name.
        def value(wildcards: Any, input: Any, attempt: int, threads: int, **others: Any) -> Any:
            job = {"input": input, "attempt": attempt, "threads": threads, **others}
            found = {key: each.evaluate(wildcards, **job).value for key, each in stated.items()}
            return _request(found).get(name)

        return value

    for name in stated.keys() & _SETTLED:
        resources[name] = settled(name)


def _request(found: dict[str, Any]) -> dict[str, Any]:
    gpus, gres = found.get("gpu"), found.get("gres")
    if str(gres).partition(":")[0] == "gpu":
        return {"gres": gres} if gpus or found.get(_USES_GPU) else {}
    return {"gres": gres, "gpu": gpus, "gpu_model": found.get("gpu_model") if gpus else None}
