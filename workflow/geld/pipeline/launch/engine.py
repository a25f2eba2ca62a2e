"""The `snakemake` that the command runs.

Most of a small run is imports, so they are made on two cores at once. This process imports the
library while the command checks its arguments. It then forks the server of the jobs, which imports
what only jobs need while this process imports Snakemake and plans.

It differs from the usual `snakemake` in two defaults. The default executor is our own plugin. And
job starts have no rate limit, as in Snakemake's API: with the limit, each finished job leaves a
timer that wakes the scheduler every second for as long as jobs wait, which after some hundred jobs
takes a whole core.
"""

import gc
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from geld.pipeline.launch.supervision import Supervised

_SHARED_MODULES = ("geld.pipeline.planning.inputs", "geld.pipeline.start")
"""Both the plan and the jobs need them."""


def start_engine() -> Supervised:
    """Starts Snakemake's process, which makes its imports and then waits for a `request`."""
    return Supervised([sys.executable, "-P", "-m", "geld.pipeline.launch.engine"])


def request(arguments: Sequence[object]) -> str:
    """Snakemake's arguments, and the environment as it is by now."""
    return json.dumps([list(map(str, arguments)), dict(os.environ)])


def main() -> None:
    gc.disable()  # Imports make many objects and no garbage.
    from geld.pipeline.launch import fork_server, forking

    ending = fork_server.QuickEnding()
    os.environ.update(forking.ONE_THREAD)
    for name in _SHARED_MODULES:
        import_module(name)
    sys.argv[1:], variables = json.load(sys.stdin)
    os.environ.clear()
    os.environ.update(variables)
    server = forking.fork_shared_server(ending) if forking.CAN_FORK else None

    from snakemake.cli import args_to_api, parse_args

    parser, args = parse_args(None)
    if "--max-jobs-per-timespan" in parser.get_source_to_settings_dict().get("defaults", {}):
        args.max_jobs_per_timespan = None
    deployment = {method.name for method in args.software_deployment_method or ()}
    if args.use_conda:
        deployment.add("CONDA")
    other_software = deployment - {"CONDA"} or args.use_apptainer or args.use_envmodules
    if server and not (args.executor or args.dryrun or other_software):
        args.executor = "geld"
    if server and (args.executor != "geld" or deployment):
        forking.stop_shared_servers()
    gc.freeze()
    gc.enable()
    if not args_to_api(args, parser):
        sys.exit(1)
    ending.allow()


if __name__ == "__main__":
    main()
