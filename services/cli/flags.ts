/** Flags by their usage. None has a default here, since a default would win over the settings file. */
export type Flags = Record<string, string>;

export const GLOBAL_FLAGS: Flags = {
  "--config <file>": "the settings (default: harness2.yaml)",
  "--home <dir>": "the store (default: .harness2 beside the settings)",
  "--nats <url>": "use these NATS servers (a,b,c) instead of a private one",
  "--credentials <file>": "sign in with a role's JSON file, a NATS .creds file or an nkey seed",
  "--tls-ca <file>": "trust this authority for the server's certificate",
  "--tls-cert <file>": "show the server this client certificate",
  "--tls-key <file>": "the key of --tls-cert",
  "--run <name>": "the run (default: named after its settings; when reading, the latest)",
  "--json": "print the result as JSON",
  "--log-level <level>": "debug, info, warn, error or silent (default: info for serve and worker, else silent)",
};

const SPENDING_FLAGS: Flags = {
  "--concurrency <n>": "calls at once in this process (default: 8; 0 leaves all to workers)",
  "--budget-usd <dollars>": "pause before the run's total spend passes this",
};

const TASK_FLAGS: Flags = {
  "--tasks <path>": "the folder or list of tasks (default: tasks), or a copy of the benchmark",
  "--bench <name>": "a benchmark in its own layout: lab, jb, wb or harbor",
  "--subset <name>": "the part of wb: office, web or code",
  "--two-level": "keep only the LAB tasks that the method's authors ran",
};

export const INIT_FLAGS: Flags = { "--starter": "write the example task even at the top of a git repository" };

export const MINE_FLAGS: Flags = {
  "--since <rev>": "look only at the commits after this one",
  "--max <n>": "stop when this many are kept (default: 50)",
  "--describe": "have the improver write each request, which costs money",
  "--budget-usd <dollars>": "pause before all describing in this project passes this",
  "--retry": "try the dropped commits again",
  "--sandbox <kind>": "what confines setup and check: auto, bubblewrap or container; none gives them your own access",
};

export const SETUP_FLAGS: Flags = {
  "--tasks <path>": "where to put it (default: benchmarks/<bench>)",
  "--subset <name>": "the part of wb: office, web or code (default: all three)",
  "--from <address>": "a mirror: a git repository for lab, a data set's address for jb and wb",
  "--verifier-from <address>": "a mirror of the git repository that holds wb's verifier",
  "--revision <name>": "a commit, branch or tag (default: the authors' commit for lab, else main)",
  "--no-toolkit": "do not install the Python packages that the benchmark gives its agents, or its verifier",
  "--toolkit-only": "install those packages and fetch no tasks, as a worker needs",
  "--dry-run": "say what would be fetched, and stop",
};

export const SPLIT_FLAGS: Flags = {
  ...TASK_FLAGS,
  "--seed <n>": "decides which tasks go where (default: 42)",
  "--train-fraction <share>": "the share of each domain that goes to train (default: 0.5)",
};

/** Which tasks, and which agent. */
const WORK_FLAGS: Flags = {
  ...TASK_FLAGS,
  "--model <provider/model>": "the solver's model",
  "--solver <kind>":
    "the agent CLI that solves: opencode (oc), codex (cx) or claude-code; oracle or nop prove Harbor tasks",
  "--substrate <cli>": "the older name of --solver",
  "--seed <n>": "shuffle the order of domains and tasks",
  "--split <half>": "train, test or all of the split file",
  "--split-file <file>": "a JSON file that lists train and test tasks",
  "--only-domains <list>": "keep only these domains",
  "--only-tasks <list>": "keep only these tasks",
  "--max-tasks <n>": "keep the first n tasks of each domain",
  "--domains-at-once <n>": "work on this many domains side by side (default: all)",
  "--workers <n>": "the older name of --domains-at-once",
  "--keep-rollouts": "also write every rollout's output and trajectory to the results",
  "--network <who>": "who gets the public network that a Harbor task asks for: closed (default), verifier or public",
  "--sandbox <kind>": "what confines agents: auto, bubblewrap or container; none gives them your own access",
};

export const PLAN_FLAGS: Flags = {
  ...WORK_FLAGS,
  "--harness <dir>": "the base harness, or a project with AGENTS.md or CLAUDE.md",
  "--k <n>": "the width of the search (default: 1)",
  "--mode <list>": "parallel, sequential or both (default: parallel)",
  "--modes <list>": "another spelling of --mode",
  "--pool <pool>": "what the selector picks from: finals, with-base or all",
  "--control <arm>": "best-of-n: also pick from as many rollouts of the base harness as a mode has",
  "--ablate <list>": "leave these out of the method: library, inv, dom or compose",
  "--thrifty": "skip calls that cannot help, and stop where a base already does the task",
  "--no-thrifty": "make every call of the method",
  ...SPENDING_FLAGS,
  "--library <name>": "share lessons with other runs under this name",
  "--no-library": "neither write nor read lessons",
  "--general": "reject an edit that holds a task's answers, or text for that task only",
  "--extend": "accept tasks added to an existing run",
  "--keep-stale": "keep finished tasks whose prompts or library changed",
};

export const RESUME_FLAGS: Flags = { ...SPENDING_FLAGS, "--detach": "hand the run to a live serve, and return" };

export const RUN_FLAGS: Flags = { ...PLAN_FLAGS, ...RESUME_FLAGS, "--dry-run": "print the plan and stop" };

const TEST_FLAGS: Flags = {
  "--repeats <n>": "rollouts for each task and harness (default: 3)",
  "--by <decider>": "grades or selector (default: grades, if every task has grading)",
  "--confidence <level>": "of the interval and the gate (default: 0.9)",
  "--fail-on <outcome>": "worse or not-better: exit with 4 then",
  "--fresh": "reuse no rollout",
};

const RESULT_FILE_FLAGS: Flags = {
  "--markdown <file>": "also write the result for a pull request",
  "--junit <file>": "also write it as JUnit XML",
};

export const EVAL_FLAGS: Flags = {
  "--harness <harness>": "the candidate: a folder, git:REF or none (default: the settings' harness)",
  "--against <harness>": "the baseline, named in the same way; without it the candidate is only scored",
  ...TEST_FLAGS,
  ...RESULT_FILE_FLAGS,
  ...WORK_FLAGS,
  ...RESUME_FLAGS,
  "--dry-run": "print the plan and stop",
};

const {
  "--split <half>": _split,
  "--control <arm>": _control,
  "--extend": _extend,
  "--keep-stale": _keepStale,
  ...PRACTICE_FLAGS
} = PLAN_FLAGS;

const OWN_LEARN_FLAGS: Flags = {
  "--test-share <share>": "of the tasks, kept for the test if there is no --split-file (default: 0.5)",
  "--rounds <n>": "times to practise, distil and race (default: 1)",
  "--candidates <n>": "harnesses distilled in a round (default: 3)",
  "--max-growth <n>": "characters that the always-on text may gain (default: 3000)",
  "--from <run>": "take a finished run as the first round's practice",
  ...TEST_FLAGS,
  "--repeats <n>": "rollouts for each test task and harness (default: 3)",
  "--fresh": "reuse no rollout of an earlier test",
};

export const LEARN_PLAN_FLAGS: Flags = {
  ...OWN_LEARN_FLAGS,
  ...PRACTICE_FLAGS,
  "--thrifty": "in the practice, skip calls that cannot help (default)",
  "--no-thrifty": "in the practice, make every call of the method",
  "--general": "reject edits that hold a task's answers in the practice too, and not only in a candidate",
};

export const LEARN_FLAGS: Flags = { ...LEARN_PLAN_FLAGS, ...RESULT_FILE_FLAGS, "--dry-run": "print the plan and stop" };

export const ANY_PLAN_FLAGS: Flags = {
  ...PLAN_FLAGS,
  "--learn": "plan a run of learn; the flags below are for that",
  ...OWN_LEARN_FLAGS,
};

export const JUDGE_FLAGS: Flags = {
  "--model <provider/model>": "the judge's model (default: agents.judge, or else the run's selector)",
  "--tasks <path>": "read the rubrics from here (default: the project's tasks, or else as the run stored them)",
  "--bench <name>": "the layout of --tasks: lab, jb, wb or harbor",
  "--subset <name>": "the part of wb",
  ...SPENDING_FLAGS,
  "--detach": "hand the judging to a live serve, and return",
  "--sandbox <kind>": "auto, bubblewrap, container or none (default: as the run)",
  "--only-tasks <list>": "judge only these tasks",
  "--regrade": "ask again although there are verdicts; a regrade that was stopped goes on",
  "--dry-run": "say what would be asked, and stop",
  "--show <task>": "print a task's verdicts with their reasons, and ask nothing",
};

export const EVENT_FLAGS: Flags = {
  "-f, --follow": "wait for more, until Ctrl-C",
  "--from <seq>": "begin at this event",
  "--task <id>": "only this task's events",
  "--type <list>": "only these types, such as call.ended or stage",
};

export const REPLAY_FLAGS: Flags = {
  "--out <dir>": "where to write (default: runs/RUN, or with --until runs/RUN@SEQ)",
  "--until <seq>": "stop after this event",
  "--keep-rollouts": "also write every rollout's output and trajectory",
};

export const EXPORT_FLAGS: Flags = {
  "--format <name>": "archive (default), or atif for a folder of trajectories in Harbor's format",
  "--task <id>": "with atif, only this task's",
};

export const RECOVER_FLAGS: Flags = {
  "--lost-usd <dollars>": "what the lost calls cost (default: as much as is known)",
  "-y, --yes": "do not ask",
};

export const GRAPH_FLAGS: Flags = { "--format <name>": "mermaid (default), dot, svg or json" };

export const ACCESS_FLAGS: Flags = {
  "--out <dir>": "where to write the files",
  "--servers <list>": "the nodes, as HOST:PORT",
  "--installed-at <dir>": "where the nodes will keep their files (default: the same path)",
};

export const APPLY_FLAGS: Flags = {
  "--to <dir>": "the project to write to",
  "--layout <name>": "portable, opencode, codex, claude-code, gemini or original (default: the project's)",
  "--mode <mode>": "whose harness, if both modes adopted one",
  "--unproven": "write a learned harness although its verdict is not better",
  "-y, --yes": "do not ask",
};

export const REPORT_FLAGS: Flags = {
  "--confidence <level>": "of the intervals and verdicts, from 0.5 to 0.999 (default: 0.95)",
  "--csv <file>": "also write a row for each task and arm",
  "--verdicts <file>": "also write a CSV with a row for each criterion and output, with the reason",
  "--html <file>": "also write one self-contained page, with plots",
  "--markdown <file>": "also write it as Markdown",
};

const {
  "--k <n>": _k,
  "--seed <n>": _seed,
  "--ablate <list>": _ablate,
  "--library <name>": _library,
  ...EACH_RUN_FLAGS
} = PLAN_FLAGS;

export const SWEEP_FLAGS: Flags = {
  "--seed <list>": "the seeds, each of which shuffles the order of domains and tasks",
  "--k <list>": "the widths of the search (default: 1)",
  "--ablate <list>": "also leave out each of these in turn: library, inv, dom, compose",
  ...EACH_RUN_FLAGS,
  "--budget-usd <dollars>": "pause before all the runs and their judging together pass this",
  ...REPORT_FLAGS,
  "--dry-run": "print the plan and stop",
};

export const LESSON_FLAGS: Flags = { "--mode <list>": "only the lessons of this mode" };

const HEALTH_FLAGS: Flags = {
  "--health <[host:]port>": "answer GET /healthz and /metrics here (default host: 127.0.0.1)",
};

export const SERVE_FLAGS: Flags = {
  "--listen <host:port>": "let other machines reach the embedded server here",
  "--listen-cert <file>": "its TLS certificate (default: one is made)",
  "--listen-key <file>": "that certificate's key",
  ...HEALTH_FLAGS,
};

export const WORKER_FLAGS: Flags = {
  "--concurrency <n>": "calls at once (default: 8)",
  "--roles <list>": "take only these: solver, proposer, composer, selector, reflector, judge or improver",
  ...HEALTH_FLAGS,
};
