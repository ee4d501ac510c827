tasks: tasks.jsonl
deliverable: reply
harness: harness
prompts: prompts
budgetUsd: 5
concurrency: 1
sandbox: none
retry: { attempts: 1, delaySeconds: 0 }
agents:
  solver: { kind: command, command: [sh, ./agent.sh], maxUsd: 0.05 }
  judge: { kind: command, command: [sh, ./agent.sh], maxUsd: 0.05 }
