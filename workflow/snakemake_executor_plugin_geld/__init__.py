"""Snakemake's executor plugin `geld`: it runs jobs on this machine, forked from a warm process.

Importing its libraries takes a small job ten times as long as its work, and a run has hundreds of
such jobs. Snakemake finds the plugin by the name of this package, and imports it for every
workflow. So it imports our library only once it is chosen.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.real import RealExecutor
from snakemake_interface_executor_plugins.settings import CommonSettings, ExecMode

common_settings = CommonSettings(
    non_local_exec=False, implies_no_shared_fs=False, job_deploy_sources=False
)

_MOST_JOBS = 1024
"""Snakemake's scheduler limits the jobs. A thread waits for each, and is started only if needed."""


class Executor(RealExecutor):  # type: ignore[misc]
    def __post_init__(self) -> None:
        methods = {each.name for each in self.workflow.deployment_settings.deployment_method}
        if methods - {"CONDA"}:
            raise ValueError("The executor geld runs no job in a container or with modules.")
        self._under_conda = bool(methods)
        self._waiting = ThreadPoolExecutor(_MOST_JOBS)

    def run_job(self, job: Any) -> None:
        self.workflow.async_run(job.prepare())
        self.report_job_submission(submitted := SubmittedJobInfo(job))
        self._waiting.submit(self._run, submitted, self._server_of(job))

    def _server_of(self, job: Any) -> Any:
        """A conda environment is activated once, for its server, and not for each job."""
        from geld.pipeline.launch.forking import shared_server

        if not (self._under_conda and job.conda_env):
            return shared_server(None)
        from snakemake.deployment.conda import Conda

        conda = Conda(prefix_path=self.workflow.conda_base_path)
        return shared_server(conda.shellcmd(job.conda_env.address, "true"))

    def _run(self, submitted: SubmittedJobInfo, server: Any) -> None:
        from geld.pipeline.job import Job

        rule, fault = submitted.job.rule, None
        try:
            if rule.script:
                script = rule.basedir.join(rule.script).get_path_or_uri(secret_free=True)
                if status := server.run(script, Job.of(submitted.job)):
                    fault = f"The job ended with status {status}."
        except Exception as error:  # In this thread nobody would see it, and the run would hang.
            fault = repr(error)
        if fault:
            self.report_job_error(submitted, fault)
        else:
            self.report_job_success(submitted)

    def shutdown(self) -> None:
        self._waiting.shutdown()

    def cancel(self) -> None:
        """The jobs are in Snakemake's process group, so Ctrl-C has reached them too."""
        self.shutdown()

    @property
    def cores(self) -> int:
        return int(self.workflow.resource_settings.cores)

    def get_python_executable(self) -> str:
        return sys.executable

    def get_exec_mode(self) -> Any:
        return ExecMode.SUBPROCESS
