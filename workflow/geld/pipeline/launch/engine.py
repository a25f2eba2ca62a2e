"""The `snakemake` that the command runs. It differs from the usual one in two defaults.

The default executor is our own plugin. And job starts have no rate limit, as in Snakemake's API:
with the limit, each finished job leaves a timer that wakes the scheduler every second for as long
as jobs wait, which after some hundred jobs takes a whole core.
"""

import atexit
import gc
import sys

from geld.pipeline.launch.forking import CAN_FORK, shared_server


def main() -> bool:
    # Collecting the libraries' objects on the way out would take a tenth of a short run.
    atexit.register(gc.freeze)
    # The server starts first, to make its imports while Snakemake makes its own.
    server = shared_server(None) if CAN_FORK else None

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
        server.stop()
        shared_server.cache_clear()
    return bool(args_to_api(args, parser))


if __name__ == "__main__":
    sys.exit(not main())
