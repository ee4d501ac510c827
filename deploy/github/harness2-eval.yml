# Fails a pull request that makes the harness worse. Copy it to .github/workflows/; docs/guard-in-ci.md explains it.
name: harness2 eval

on:
  pull_request:
  # A pull request cannot restore another's cache, so the baseline's rollouts have to be saved from its own branch.
  push:
    branches: [main]

permissions:
  contents: read

# A job that is under way has been paid for, so a newer one waits for its store.
concurrency:
  group: harness2-eval-${{ github.ref }}
  cancel-in-progress: false

env:
  # The most that one job may spend.
  JOB_BUDGET_USD: 10
  RUN_NAME: ci

defaults:
  run:
    shell: bash

jobs:
  eval:
    # Forks and Dependabot get no secrets, so they could call no model.
    if: >-
      github.actor != 'dependabot[bot]' &&
      (github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out merged, and the merge's first parent is the baseline.
          # Tasks that work in the repository need all of its history; for others a depth of 2 is enough.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false

      - name: Install the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles
          sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict

      - name: Install harness2
        env:
          PACKAGE: ${{ vars.HARNESS2_PACKAGE }}
        run: |
          : "${PACKAGE:?set the repository variable HARNESS2_PACKAGE to a git URL or a tarball of harness2}"
          npm install --prefix "$RUNNER_TEMP/harness2" --no-audit --no-fund -- "$PACKAGE"
          echo "$RUNNER_TEMP/harness2/node_modules/.bin" >> "$GITHUB_PATH"

      # Only the log and its blobs. Results and notes of the log's head could be newer than a restored log, and the
      # server's password is made anew. A key can be written once, so each job has its own and restores the latest.
      - name: Restore the store
        id: restore
        uses: actions/cache/restore@v4
        with:
          path: .harness2/server/jetstream
          key: harness2-eval-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: harness2-eval-

      # A budget caps all that a run has ever spent, and this run goes on from job to job.
      - name: Set the budget
        run: |
          spent=$(harness2 runs --json | node -p 'JSON.parse(fs.readFileSync(0)).find(({ run }) => run === process.env.RUN_NAME)?.usd ?? 0')
          budget=$(node -p '(Number(process.argv[1]) + Number(process.argv[2])).toFixed(6)' "$spent" "$JOB_BUDGET_USD")
          echo "RUN_BUDGET_USD=$budget" >> "$GITHUB_ENV"

      - name: Evaluate
        id: evaluate
        # Less than the job's, so that there is time to save the store.
        timeout-minutes: 60
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          gate=()
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            git update-ref "refs/remotes/origin/$GITHUB_BASE_REF" HEAD^1
            gate=(--against "git:origin/$GITHUB_BASE_REF" --fail-on worse)
          fi
          exec harness2 eval --run "$RUN_NAME" "${gate[@]}" --budget-usd "$RUN_BUDGET_USD" \
            --markdown "$GITHUB_STEP_SUMMARY" --junit junit.xml

      # The server holds this lock until it has closed its files.
      - name: Wait for the server to stop
        if: always() && steps.evaluate.outcome != 'skipped'
        run: if [ -e .harness2/server/lock ]; then flock --wait 60 .harness2/server/lock true; fi

      # What a failed gate, a pause or a time-out has paid for is kept too.
      - name: Save the store
        if: always() && steps.evaluate.outcome != 'skipped'
        uses: actions/cache/save@v4
        with:
          path: .harness2/server/jetstream
          key: ${{ steps.restore.outputs.cache-primary-key }}

      - name: Keep the outputs
        if: always() && steps.evaluate.outcome != 'skipped'
        uses: actions/upload-artifact@v4
        with:
          name: harness2-eval-${{ github.run_attempt }}
          path: |
            runs/${{ env.RUN_NAME }}
            junit.xml
          if-no-files-found: ignore
          retention-days: 14
