harness: harness
prompts: prompts
concurrency: 1
sandbox: none
retry: { attempts: 1, delaySeconds: 0 }
agents:
  solver: { kind: command, command: [sh, ./agent.sh], env: [CALLS, MISHAPS], maxUsd: 0.05 }
  judge: { kind: command, command: [sh, ./agent.sh], env: [CALLS, MISHAPS], maxUsd: 0.05 }
