"""Prints what Harbor's own models make of each task folder in the JSON list on standard input."""

import json
import math
import sys
import warnings
from pathlib import Path

from harbor.environments import definition
from harbor.models.task.artifacts import source_relative_path, with_convention_entry
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import task_has_any_separate_verifier

warnings.simplefilter("ignore")


def finite(value):
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def read(folder):
    task = Task(folder)
    config, paths = task.config, task.paths
    image = config.environment.docker_image
    definition.require_agent_environment_definition(paths.environment_dir, docker_image=image)

    def files(top):
        chosen = task.file_filter.select(top).relative_paths if top.is_dir() else []
        return sorted(str(path) for path in chosen if (top / path).is_file())

    def policy(phase):
        return (phase.explicit_phase_policy() or config.environment.resolve_baseline()).model_dump(mode="json")

    artifacts = with_convention_entry(config.artifacts, convention_source="/logs/artifacts")
    return {
        **finite(config.model_dump(exclude={"metadata"})),
        "category": str(config.metadata.get("category", "")),
        "instruction": task.instruction,
        "prebuilt": definition.should_use_prebuilt_docker_image(paths.environment_dir, docker_image=image, force_build=False),
        "uploads": definition.should_upload_environment_dir(paths.environment_dir, docker_image=image),
        "separate": task_has_any_separate_verifier(config),
        "agent_policy": policy(config.agent),
        "verifier_policy": policy(config.verifier),
        "artifacts": [
            {**each.model_dump(), "destination": str(source_relative_path(each.destination or each.source))}
            for each in artifacts
        ],
        "test_files": files(paths.tests_dir),
        "solution_files": files(paths.solution_dir),
    }


def attempt(folder):
    try:
        return read(Path(folder))
    except Exception as error:
        return {"invalid": str(error)}


json.dump([attempt(folder) for folder in json.load(sys.stdin)], sys.stdout)
