"""Snakemake's logger plugin: it passes the events of a run to the `geld` that started it.

Snakemake finds it by the name of this package, and imports it for every workflow. So it imports
nothing of ours.
"""

import json
import os
import sys
from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase

MARK = "\x1e"
"""Starts a line that is an event in JSON, among the lines of the log."""

_FIELDS = {
    "run_info": ("stats",),
    "job_info": ("jobid", "rule_name"),
    "job_finished": ("job_id",),
    "job_error": ("log",),
    "group_error": ("aux_logs", "job_error_info"),
    "error": ("exception",),
}


class LogHandler(LogHandlerBase):  # type: ignore[misc]
    # Snakemake's own output stays on, and becomes the log.
    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    def emit(self, record: LogRecord) -> None:
        if (name := str(getattr(record, "event", ""))) in _FIELDS:
            event = {"event": name} | {key: getattr(record, key, None) for key in _FIELDS[name]}
            # One write, so that a job's output cannot come between its parts.
            os.write(sys.stderr.fileno(), f"{MARK}{json.dumps(event, default=str)}\n".encode())
