# The project in which "harness2 demo" runs learn. It has a store of its own.

tasks: tasks.yaml
splitFile: split.json
harness: harness
# The stand-in runs only the demo's own scripts. Remove this line before you name a real model.
sandbox: none

agents:
  solver:
    kind: builtin
    model: openai-compatible/rule-based-stand-in
    baseUrl: http://127.0.0.1:0/v1

prices:
  openai-compatible/rule-based-stand-in: { input: 0, output: 0 }
