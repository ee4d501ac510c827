import {
  ACCESS_FLAGS,
  ANY_PLAN_FLAGS,
  APPLY_FLAGS,
  EVAL_FLAGS,
  EVENT_FLAGS,
  EXPORT_FLAGS,
  type Flags,
  GRAPH_FLAGS,
  INIT_FLAGS,
  JUDGE_FLAGS,
  LEARN_FLAGS,
  LESSON_FLAGS,
  MINE_FLAGS,
  PLAN_FLAGS,
  RECOVER_FLAGS,
  REPLAY_FLAGS,
  REPORT_FLAGS,
  RESUME_FLAGS,
  RUN_FLAGS,
  SERVE_FLAGS,
  SETUP_FLAGS,
  SPLIT_FLAGS,
  SWEEP_FLAGS,
  WORKER_FLAGS,
} from "./flags.ts";

export type CommandEntry = [usage: string, summary: string, flags?: Flags];

/**
 * The commands, under their headings in the help.
 * `library show <task>` runs the `main` of commands/library-show.ts, which is loaded only then.
 * A group of commands comes before its members, and has no file.
 */
export const COMMAND_SECTIONS: Record<string, CommandEntry[]> = {
  Start: [
    ["init [dir]", "write settings for a git repository, or else an example task and a base harness", INIT_FLAGS],
    ["eval", "find whether one harness is better than another", EVAL_FLAGS],
    ["learn", "learn one better harness, and test it on tasks that it never saw", LEARN_FLAGS],
    ["run", "improve the result of each task, or resume such a run (the default command)", RUN_FLAGS],
  ],
  "Try and prepare": [
    ["demo [dir]", "run the whole method on bundled tasks, with no key"],
    ["mine [file]", "write tasks from the repository's history", MINE_FLAGS],
    [
      "check",
      "check the settings, tasks, agents and server",
      { ...PLAN_FLAGS, "--live": "make a tiny call per agent, which may cost money" },
    ],
    ["plan", "show what a run would reuse, redo and cost", ANY_PLAN_FLAGS],
  ],
  "Watch and control": [
    ["status", "show a run's state, results and spend"],
    [
      "ui",
      "watch runs, and step through their past, in a browser",
      {
        "--port <n>": "on 127.0.0.1 (default: 7420)",
        "--allow-control": "let the page pause, resume and cancel runs, and retire lessons",
      },
    ],
    ["runs", "list the runs"],
    ["pause", "let the calls under way finish, then stop the run and its judging"],
    ["resume", "continue a run on the inputs of its last launch", RESUME_FLAGS],
    ["cancel", "stop a run, its judging and their calls now"],
    ["delete <run>", "remove a run and its results", { "-y, --yes": "do not ask" }],
  ],
  "Use the results": [
    ["judge", "grade what a run delivered", JUDGE_FLAGS],
    ["report [runs...]", "compare a run's arms, several runs or a sweep, by their grades", REPORT_FLAGS],
    ["apply [task]", "write the learned harness, or the one that a task adopted, into a project", APPLY_FLAGS],
    ["library", "list, show and retire lessons"],
    ["library list", "list a run's lessons", LESSON_FLAGS],
    ["library show <task>", "print a task's lessons in full", LESSON_FLAGS],
    ["library retire <task>", "keep a task's lessons from later launches", LESSON_FLAGS],
  ],
  Audit: [
    ["explain <task>", "show where a task's delivered files came from"],
    ["events", "print a run's log", EVENT_FLAGS],
    ["verify [file]", "check a run, or an archive of one", { "--head <digest>": "a head digest saved earlier" }],
    ["replay", "write the results folder from the log alone", REPLAY_FLAGS],
    [
      "export <file>",
      "write a run with its blobs and grades to an archive, or its trajectories to a folder",
      EXPORT_FLAGS,
    ],
    ["import <file>", "add an archive's run to the store"],
    ["recover", "go on with a run whose log the store has partly lost", RECOVER_FLAGS],
  ],
  Benchmarks: [
    ["setup <bench>", "fetch a benchmark, lab, jb or wb, and install its toolkit", SETUP_FLAGS],
    ["split [file]", "divide the tasks into train and test (default: split.json)", SPLIT_FLAGS],
    ["sweep", "run and judge several seeds, widths and ablations, for one table", SWEEP_FLAGS],
  ],
  "Across machines": [
    ["serve", "keep a server and a coordinator running", SERVE_FLAGS],
    ["worker", "take calls from a server", WORKER_FLAGS],
    ["access", "write credentials and certificates for your own NATS cluster", ACCESS_FLAGS],
  ],
  Tools: [
    ["read <file...>", "print documents as the text that agents get", { "--accept-changes": "hide tracked changes" }],
    // The help loads no machine, so a test holds these names to the table of methods.
    ["graph <machine>", "print a statechart: run, task, stage, selection, grade, compare, learn or call", GRAPH_FLAGS],
  ],
};

export const COMMANDS = Object.values(COMMAND_SECTIONS).flat();

export const DEFAULT_COMMANDS = ["run", "library list"];
