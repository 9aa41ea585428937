"""Counts the faults. Each test function of a test_faults*.py causes one, and must pass in all its variants."""


def pytest_terminal_summary(terminalreporter):
    survived = {}
    for outcome in ("passed", "failed", "error", "skipped"):
        for report in terminalreporter.stats.get(outcome, []):
            file, _, test = report.nodeid.partition("::")
            if test and "test_faults" in file:
                fault = test.partition("[")[0].removeprefix("test_").replace("_", " ")
                survived[fault] = survived.get(fault, True) and outcome == "passed"
    if survived:
        terminalreporter.section("faults")
        for fault, good in survived.items():
            terminalreporter.line(f"{'survived' if good else 'FAILED':10}{fault}")
        terminalreporter.line(f"{sum(survived.values())} of {len(survived)} faults survived")
