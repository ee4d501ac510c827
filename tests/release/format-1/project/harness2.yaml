harness: harness
prompts: prompts
k: 2
mode: parallel,sequential
control: best-of-n
budgetUsd: 5
concurrency: 1
sandbox: none
retry: { attempts: 1, delaySeconds: 0 }
agents:
  solver: { kind: command, command: [sh, ./agent.sh], env: [MISHAPS], maxUsd: 0.05 }
  judge: { kind: command, command: [sh, ./agent.sh], env: [MISHAPS], maxUsd: 0.05 }
