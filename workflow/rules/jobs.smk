# Where a job runs, what it may use, and which code it depends on.

from functools import cache

ENV = str(ROOT / "envs/cpu.yaml")


localrules:
    download,
    fetch_backbone,


def needs(step):
    """The resources of one step's jobs."""
    return {"device": CONFIG.device, "checkpoint_seconds": CONFIG.checkpoint_seconds}


@cache
def code(script):
    """A parameter that reruns a rule when the library code behind its script changes."""
    return code_digest(ROOT / "workflow/scripts" / f"{script}.py")
