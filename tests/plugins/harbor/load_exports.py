"""Prints what Harbor's loader and linter make of each task in a folder. Runs in Harbor's Python."""

import json
import sys
from pathlib import Path

from harbor.lint.models import COMPOSE_RULES, DEFAULT_RULES
from harbor.lint.task import lint_task
from harbor.models.task.task import Task

report = {}
for folder in Path(sys.argv[1]).iterdir():
    # The other rules need Docker's compose plugin.
    findings = lint_task(folder, selected_rules=DEFAULT_RULES - COMPOSE_RULES)
    report[folder.name] = {
        "valid": Task.is_valid_dir(folder),
        "kept": Task(folder).config.model_dump(mode="json", exclude_unset=True),
        "findings": [finding.message for finding in findings],
    }
print(json.dumps(report))
