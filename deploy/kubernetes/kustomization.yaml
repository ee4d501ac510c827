apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [harness2.yaml]
images:
  # Where you pushed the image of deploy/container/Dockerfile.
  - { name: harness2, newName: registry.example/harness2, newTag: 0.1.0 }
