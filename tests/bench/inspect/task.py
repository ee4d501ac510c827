"""Each sample runs one script in its local sandbox, and no model is asked."""

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import match
from inspect_ai.solver import solver
from inspect_ai.util import sandbox


@solver
def run_script(script):
    async def solve(state, generate):
        result = await sandbox().exec(["sh", script, ".", state.input_text])
        if not result.success:
            raise RuntimeError(result.stderr)
        state.output = ModelOutput.from_content("script", result.stdout)
        return state

    return solve


@task
def rollouts(samples, script):
    return Task(dataset=json_dataset(samples), solver=run_script(script), scorer=match("exact"), sandbox="local")
