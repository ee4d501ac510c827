# Coordinators, workers and a judge for an existing NATS cluster, which holds all the state. See docs/clusters.md.
# /healthz is no liveness probe: it fails while NATS is away, and a restart then would only lose calls.
# A mounted secret belongs to root and is readable by others, so each command first makes harness2 an owner-only copy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: harness2-serve
spec:
  replicas: 2
  selector:
    matchLabels: { app: harness2-serve }
  template:
    metadata:
      labels: { app: harness2-serve }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: serve
          image: harness2
          command: [sh, -c, 'install -m 600 /secret/*.json /credentials && exec tini -- harness2 "$@"', sh]
          args: [serve, --credentials, /credentials/coordinator.json, --health, "0.0.0.0:8080"]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 8
          volumeMounts:
            - { name: secret, mountPath: /secret, readOnly: true }
            - { name: credentials, mountPath: /credentials }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: secret, secret: { secretName: harness2-coordinator } }
        - { name: credentials, emptyDir: { medium: Memory } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: harness2-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: harness2-worker }
  template:
    metadata:
      labels: { app: harness2-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than a call's default deadline of 40 minutes.
      terminationGracePeriodSeconds: 2700
      # An unmasked /proc is granted only to a pod with its own user namespace.
      hostUsers: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: worker
          image: harness2
          command: [sh, -c, 'install -m 600 /secret/*.json /credentials && exec tini -- harness2 "$@"', sh]
          args: [worker, --credentials, /credentials/worker.json, --concurrency, "4", --health, "0.0.0.0:8080"]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 8
          volumeMounts:
            - { name: secret, mountPath: /secret, readOnly: true }
            - { name: credentials, mountPath: /credentials }
          envFrom:
            - secretRef: { name: harness2-model-keys }
          # The defaults forbid the user namespace, the mounts and the fresh /proc that bubblewrap needs.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            procMount: Unmasked
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
      volumes:
        - { name: secret, secret: { secretName: harness2-worker } }
        - { name: credentials, emptyDir: { medium: Memory } }
---
# Its credentials can read rubrics, so it runs no solver.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: harness2-judge
spec:
  replicas: 1
  selector:
    matchLabels: { app: harness2-judge }
  template:
    metadata:
      labels: { app: harness2-judge }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than a call's default deadline of 40 minutes.
      terminationGracePeriodSeconds: 2700
      # An unmasked /proc is granted only to a pod with its own user namespace.
      hostUsers: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: judge
          image: harness2
          command: [sh, -c, 'install -m 600 /secret/*.json /credentials && exec tini -- harness2 "$@"', sh]
          args:
            [
              worker,
              --credentials,
              /credentials/judge.json,
              --roles,
              judge,
              --concurrency,
              "4",
              --health,
              "0.0.0.0:8080",
            ]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 8
          volumeMounts:
            - { name: secret, mountPath: /secret, readOnly: true }
            - { name: credentials, mountPath: /credentials }
          envFrom:
            - secretRef: { name: harness2-model-keys }
          # The defaults forbid the user namespace, the mounts and the fresh /proc that bubblewrap needs.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            procMount: Unmasked
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
      volumes:
        - { name: secret, secret: { secretName: harness2-judge } }
        - { name: credentials, emptyDir: { medium: Memory } }
