# The project of "harness2 demo". Its tasks and their data are invented.
# "harness2 init" writes settings to start your own project from.

tasks: tasks
harness: harness
k: 2
mode: parallel,sequential
# The stand-in runs only the demo's own scripts. Remove this line before you name a real model.
sandbox: none

agents:
  # Not a model: a set of rules that "harness2 demo" serves on a free port while it runs.
  # The improver and the selector are the same stand-in.
  solver:
    kind: builtin
    model: openai-compatible/rule-based-stand-in
    baseUrl: http://127.0.0.1:0/v1

prices:
  openai-compatible/rule-based-stand-in: { input: 0, output: 0 }
