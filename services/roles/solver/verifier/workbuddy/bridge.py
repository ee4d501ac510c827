"""Runs WorkBuddy's own verifier class, on an environment of Harbor's that asks the worker for all that it does.

Requests go to standard output and answers come on standard input, one JSON object to a line. The first line in is the job.
"""

import asyncio
import base64
import itertools
import json
import os
import posixpath
import shlex
import shutil
import threading
from pathlib import Path

# Whatever a plugin prints or starts must stay off the worker's line.
REQUESTS, ANSWERS = os.fdopen(os.dup(1), "w"), os.fdopen(os.dup(0), "rb")
os.dup2(2, 1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.task.task import Task
from harbor.models.trial.paths import TrialPaths
from workbuddy_bench.judge import CompositeVerifier

VERIFIERS_FOLDER = "/logs/verifier"
MAX_KEPT_BYTES = 32 * 2**20


class Worker:
    def __init__(self):
        self._ids = itertools.count()
        self._waiting = {}
        self._writing = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in ANSWERS:
            answer = json.loads(line)
            future = self._waiting.pop(answer["id"])
            future.get_loop().call_soon_threadsafe(lambda f=future, a=answer: f.done() or f.set_result(a))
        os._exit(1)

    async def ask(self, op, **request):
        number = next(self._ids)
        future = self._waiting[number] = asyncio.get_running_loop().create_future()
        with self._writing:
            print(json.dumps({"id": number, "op": op, **request}), file=REQUESTS, flush=True)
        answer = await future
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer


def stamps(folder):
    """What changes when a file does, by its path from the folder."""
    found = ((path, path.stat()) for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): (stat.st_size, stat.st_mtime_ns) for path, stat in found}


def packed(file, path):
    return {"path": path, "bytes": base64.b64encode(file.read_bytes()).decode(), "executable": os.access(file, os.X_OK)}


class WorkersContainer(BaseEnvironment):
    """Plugins were written for Docker, where both sides share the verifier's folder. Here it is kept in step."""

    def __init__(self, worker, **arguments):
        self._worker = worker
        self._here, self._there = {}, {}
        self._in_step = asyncio.Lock()
        super().__init__(**arguments)

    @staticmethod
    def type():
        return "harness2"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(mounted=True)

    def _validate_definition(self):
        """The worker has built it already."""

    async def start(self, force_build):
        raise RuntimeError("a verifier cannot start the container")

    async def stop(self, delete):
        raise RuntimeError("a verifier cannot stop the container")

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        user = self._resolve_user(user)
        await self._push()
        try:
            answer = await self._worker.ask(
                "exec",
                command=command,
                cwd=cwd,
                variables=self._merge_env(env) or {},
                timeoutSeconds=timeout_sec or None,
                user=None if user is None else str(user),
            )
        finally:
            await self._pull()
        return ExecResult(stdout=answer["printed"] or None, return_code=answer["code"])

    async def upload_file(self, source_path, target_path):
        folder, name = posixpath.split(str(target_path))
        await self._upload(folder, [packed(Path(source_path), name or Path(source_path).name)])

    async def upload_dir(self, source_dir, target_dir):
        source = Path(source_dir)
        if not source.is_dir():
            raise FileNotFoundError(f"{source} is no folder")
        await self._upload(str(target_dir), [packed(source / path, path) for path in stamps(source)])

    async def download_file(self, source_path, target_path):
        shutil.copy(await self._download(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(await self._download(source_dir), target_dir, dirs_exist_ok=True)

    async def _upload(self, folder, files):
        await self._worker.ask("upload", folder=folder, files=files)
        await self._pull()

    async def _download(self, path):
        await self._push()
        answer = await self._worker.ask("download", path=str(path), known={})
        if answer["copy"] is None:
            raise RuntimeError(f"the container has no {path}")
        return answer["copy"]

    async def _push(self):
        async with self._in_step:
            await self._send_changes()

    async def _send_changes(self):
        folder = self.trial_paths.verifier_dir
        before, self._here = self._here, stamps(folder)
        if gone := [f"{VERIFIERS_FOLDER}/{path}" for path in before.keys() - self._here.keys()]:
            await self._worker.ask("exec", command=shlex.join(["rm", "-f", *gone]), cwd="/", variables={}, user="0")
        if changed := [packed(folder / path, path) for path, stamp in self._here.items() if before.get(path) != stamp]:
            await self._worker.ask("upload", folder=VERIFIERS_FOLDER, files=changed)

    async def _pull(self):
        async with self._in_step:
            await self._send_changes()
            folder = self.trial_paths.verifier_dir
            answer = await self._worker.ask("download", path=VERIFIERS_FOLDER, known=self._there)
            self._there = answer["stamps"]
            for path in self._here.keys() - self._there.keys():
                (folder / path).unlink(missing_ok=True)
            if answer["copy"] is not None:
                shutil.copytree(answer["copy"], folder, dirs_exist_ok=True)
            self._here = stamps(folder)


def kept(folder):
    """The score, and then the smallest files."""
    files, left = [], MAX_KEPT_BYTES
    for path, (size, _) in sorted(stamps(folder).items(), key=lambda item: (item[0] != "score.json", item[1])):
        left -= size
        if left >= 0:
            files.append(packed(folder / path, path))
    return files


async def main():
    job = json.loads(ANSWERS.readline())
    worker = Worker()
    [directory] = Path(job["dataset"], "tasks").iterdir()
    task, paths = Task(directory), TrialPaths(trial_dir=Path("trial").resolve())
    paths.mkdir()
    environment = WorkersContainer(
        worker,
        environment_dir=task.paths.environment_dir,
        environment_name=task.short_name,
        session_id=task.short_name,
        trial_paths=paths,
        # The worker sets the task's own variables.
        task_env_config=task.config.environment.model_copy(update={"env": {}}),
    )
    environment.default_user = job.get("user")
    verifier = CompositeVerifier(task=task, trial_paths=paths, environment=environment, override_env=job["variables"])
    try:
        result = await verifier.verify()
    finally:
        await worker.ask("keep", files=kept(paths.verifier_dir))
    await worker.ask("finish", rewards=result.rewards or {})


asyncio.run(main())
