# For Podman: export COMPOSE_FILE=compose.yaml:compose.podman.yaml
# Its service ignores systempaths=unconfined, which leaves bubblewrap unable to mount /proc. Docker has no unmask.
services:
  worker: &unmasked
    security_opt: [unmask=ALL]
  judge: *unmasked
  cli: *unmasked
