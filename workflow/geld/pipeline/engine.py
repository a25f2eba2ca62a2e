"""`snakemake`, with its API's default of no limit on job starts, which no flag can ask for.

With the command's limit, each finished job leaves a timer that wakes the scheduler every second for
as long as jobs wait. After some hundred jobs that takes a whole core.
"""

import sys

from snakemake.cli import args_to_api, parse_args

if __name__ == "__main__":
    parser, args = parse_args(None)
    if vars(args.max_jobs_per_timespan) == {"max_jobs": 100, "timespan": 1}:
        args.max_jobs_per_timespan = None
    sys.exit(not args_to_api(args, parser))
