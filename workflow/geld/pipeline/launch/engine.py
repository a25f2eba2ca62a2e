"""`snakemake`, with two things that no flag can ask for.

Its local jobs are forked, and job starts have no limit, as in its API. With the command's limit,
each finished job leaves a timer that wakes the scheduler every second for as long as jobs wait.
After some hundred jobs that takes a whole core.
"""

import atexit
import gc
import sys

from geld.pipeline.launch.forking import fork_server, start_jobs_from

if __name__ == "__main__":
    # Collecting the libraries' objects on the way out would take a tenth of a short run.
    atexit.register(gc.freeze)
    with fork_server() as server:
        from snakemake.cli import args_to_api, parse_args

        parser, args = parse_args(None)
        if vars(args.max_jobs_per_timespan) == {"max_jobs": 100, "timespan": 1}:
            args.max_jobs_per_timespan = None
        elsewhere = args.software_deployment_method or args.executor not in (None, "local")
        if server and (args.dryrun or elsewhere):
            server.stop()
        elif server:
            start_jobs_from(server)
        sys.exit(not args_to_api(args, parser))
