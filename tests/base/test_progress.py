from faults import wait_until
from geld.base import progress


def test_a_log_gets_a_line_now_and_then_even_while_nothing_advances(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    lines = []

    def was_said_twice():
        lines.extend(capsys.readouterr().err.splitlines())
        return lines.count("Training: 3 of 1,200 jobs, about 0:01:05 left") >= 2

    with progress.showing_progress():
        progress.report("Training", 3, 1200, "jobs", 65.2)
        wait_until(was_said_twice)
    assert all("\x1b" not in line for line in lines)


def test_short_work_leaves_nothing_in_a_log(capsys):
    with progress.showing_progress():
        progress.report("Training", 1, 2, "jobs")
    assert capsys.readouterr() == ("", "")
