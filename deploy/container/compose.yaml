# One server and any number of workers: docker compose up --build --detach --scale worker=3
x-common: &common
  image: harness2
  cap_drop: [ALL]

x-health: &health
  test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/healthz"]
  interval: 10s
  timeout: 8s
  start_period: 30s

services:
  serve:
    <<: *common
    build: { context: ../.., dockerfile: deploy/container/Dockerfile }
    command: [serve, --listen, "serve:4222", --health, "8080"]
    volumes: ["data:/data"]
    healthcheck: *health
    restart: unless-stopped
    stop_grace_period: 1m

  # Workers must not see the store or the other roles' credentials, so theirs get a volume of their own.
  access:
    <<: *common
    entrypoint: [install, -m, "600", /data/home/access/worker.json, /access/worker.json]
    volumes: ["data:/data:ro", "access:/access"]
    network_mode: none
    depends_on: { serve: { condition: service_healthy } }

  worker: &worker
    <<: *common
    command: [worker, --credentials, /access/worker.json, --concurrency, "4", --health, "8080"]
    volumes: ["access:/access:ro"]
    environment:
      &keys [
        ANTHROPIC_API_KEY,
        OPENAI_API_KEY,
        GEMINI_API_KEY,
        HARNESS2_JUDGE_API_KEY,
        HTTPS_PROXY,
        HTTP_PROXY,
        NO_PROXY,
      ]
    # Docker's defaults forbid the user namespace, the mounts and the fresh /proc that bubblewrap needs.
    security_opt:
      &sandboxing [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, "no-new-privileges:true"]
    healthcheck: *health
    restart: unless-stopped
    # Longer than a call's default deadline of 40 minutes.
    stop_grace_period: 45m
    depends_on: { access: { condition: service_completed_successfully } }

  judge-access:
    <<: *common
    entrypoint: [install, -m, "600", /data/home/access/judge.json, /judge-access/judge.json]
    volumes: ["data:/data:ro", "judge-access:/judge-access"]
    network_mode: none
    depends_on: { serve: { condition: service_healthy } }

  # Its credentials can read rubrics, so it runs no solver.
  judge:
    <<: *worker
    command: [worker, --credentials, /judge-access/judge.json, --roles, judge, --concurrency, "4", --health, "8080"]
    volumes: ["judge-access:/judge-access:ro"]
    depends_on: { judge-access: { condition: service_completed_successfully } }

  # PROJECT=/path/to/project docker compose run --rm cli run --detach
  cli:
    <<: *common
    profiles: [cli]
    entrypoint: [tini, --, harness2, --credentials, /data/home/access/coordinator.json]
    command: [status]
    working_dir: /project
    # As a worker has them, so that `check` finds what a worker would.
    environment: *keys
    security_opt: *sandboxing
    volumes: ["data:/data", "${PROJECT:-.}:/project:ro"]
    depends_on: { serve: { condition: service_healthy } }

volumes:
  data: { name: harness2-data }
  access: { name: harness2-access }
  judge-access: { name: harness2-judge-access }
