"""The `workers` command."""

import shutil
from contextlib import ExitStack

from allure_tui.cli.output import show, show_json
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.findings.files import empty_input, unreadable_file
from allure_tui.report.documents import encode
from allure_tui.report.parts import findings_section, scope_line
from allure_tui.report.workers import workers_document, workers_lines
from allure_tui.workers.lanes import Lanes
from allure_tui.workers.schedule import Schedule

_SIZE_OF_A_LOG = (100, 24)


def workers(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "workers")
    run = read_finished(open_pipeline(request, cleanup))
    schedule = Schedule(run, Lanes(run))
    findings = [*unreadable_file(run), *empty_input(run)]

    if request.as_json:
        show_json(encode(workers_document(schedule), findings))
    else:
        width = shutil.get_terminal_size(_SIZE_OF_A_LOG).columns
        show([scope_line(run), *workers_lines(schedule, width), *findings_section(findings)], request.ascii_only)
    return 0
