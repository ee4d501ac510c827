// The rows of docs/limits.md. Each takes its name and its figure from the constant itself.
import { MAX_REPEATS } from "../../../events/compare/terms.ts";
import { MAX_BATCH_TASKS, MAX_CANDIDATES, MAX_ROUNDS } from "../../../events/learn/terms.ts";
import { MAX_K } from "../../../events/refine/terms.ts";
import { MAX_OBSERVATION_CHARS } from "../../../events/trajectory.ts";
import { MAX_INTERRUPTIONS, MAX_OUTAGES, MAX_PAID_OUTAGES } from "../../../machines/call.ts";
import { MAX_IMPORT_BYTES, MAX_IMPORT_HOPS, MAX_IMPORTED_FILES } from "../../../services/agents/builtin/guidance.ts";
import { MAX_STOP_REFUSALS } from "../../../services/agents/builtin/hooks/supervisor.ts";
import { MAX_MCP_RESULT_CHARS } from "../../../services/agents/builtin/mcp/result.ts";
import {
  MAX_MCP_CALL_SECONDS,
  MAX_MCP_START_SECONDS,
  MAX_MCP_TOOLS,
} from "../../../services/agents/builtin/mcp/servers.ts";
import { MAX_MCP_MESSAGE_BYTES } from "../../../services/agents/builtin/mcp/stdio-peer.ts";
import { MAX_SEARCHED_ENTRIES } from "../../../services/agents/builtin/workspace.ts";
import { MAX_REPLY_BYTES } from "../../../services/agents/command/command-agent.ts";
import { MAX_LOST_REQUESTS } from "../../../services/agents/patience.ts";
import { MAX_RESPONSE_BYTES } from "../../../services/agents/patient-fetch.ts";
import { MAX_PRINTED_BYTES } from "../../../services/agents/process/run-process.ts";
import { MAX_IN_MEMORY_BYTES } from "../../../services/agents/sandbox/memory-folders.ts";
import { MAX_CALL_TOKENS, MAX_CALL_USD } from "../../../services/base/claimed-spend.ts";
import { MAX_ASKED_WAIT_SECONDS, MAX_SETBACKS } from "../../../services/base/network/persist.ts";
import { MAX_YAML_PARTS } from "../../../services/base/parsing/yaml.ts";
import { MAX_PATCH_BYTES, MAX_PATCH_FILES } from "../../../services/checkouts/changes.ts";
import { MAX_IDLE_SETUPS } from "../../../services/checkouts/repositories.ts";
import { MAX_SETUP_MINUTES } from "../../../services/checkouts/setup.ts";
import { MAX_PLANNED_TASKS } from "../../../services/cli/views/plan.ts";
import { MAX_TRIAL_SECONDS, MAX_TRIED_CHECKS } from "../../../services/client/check-trials.ts";
import {
  MAX_CELLS,
  MAX_COMPUTING_BYTES,
  MAX_COMPUTING_CELLS,
  MAX_COMPUTING_SECONDS,
  MAX_CONVERSION_SECONDS,
  MAX_DOCUMENT_BYTES,
  MAX_EMBEDDED_IMAGES,
  MAX_IMAGE_BYTES,
  MAX_MEMORY_BYTES,
  MAX_PAGES_SEARCHED_FOR_STRIKES,
  MAX_TABLE_ROWS,
  MAX_TEXT_CHARS,
  MAX_UNPACKED_BYTES,
  MAX_XML_DEPTH,
} from "../../../services/documents/limits.ts";
import { MAX_PROJECT_ENTRIES } from "../../../services/harness/layouts/project-tree.ts";
import {
  MAX_ALWAYS_ON_CHARS,
  MAX_DESCRIPTION_CHARS,
  MAX_FILE_BYTES,
  MAX_FRONT_MATTER_CHARS,
  MAX_HARNESS_BYTES,
  MAX_HARNESS_FILES,
  MAX_HOOK_SECONDS,
  MAX_HOOKS,
  MAX_NAME_CHARS,
  MAX_OWN_HARNESS_BYTES,
  MAX_OWN_HARNESS_FILES,
  MAX_SKILLS,
  MAX_SUBAGENTS,
} from "../../../services/harness/limits.ts";
import { MAX_START_CHARS } from "../../../services/harness/pasted/search.ts";
import { MAX_MEASURED_PREFIXES } from "../../../services/launch/grade/prompt-sizes.ts";
import {
  MAX_BROKEN_IN_A_ROW,
  MAX_DESCRIBED_CHARS,
  MAX_FIX_FILES,
  MAX_FIX_LINES,
  MAX_MINED_COMMITS,
} from "../../../services/launch/mine/limits.ts";
import { MAX_RUN_NAME_BYTES } from "../../../services/launch/run-name.ts";
import { MAX_DOTENV_BYTES } from "../../../services/launch/settings/location.ts";
import { MAX_CONCURRENCY } from "../../../services/launch/settings/run-options.ts";
import { MAX_SETTINGS_BYTES } from "../../../services/launch/settings/settings-file.ts";
import { MAX_SWEEP_RUNS } from "../../../services/launch/sweep/grid.ts";
import {
  MAX_ARCHIVE_BYTES,
  MAX_ARCHIVE_ENTRIES,
  MAX_MANIFEST_BYTES,
  MAX_MESSAGE_BYTES,
} from "../../../services/outputs/audit/archive-format.ts";
import { MAX_LEFT_OUT_SHARE } from "../../../services/outputs/eval/evaluation.ts";
import { MAX_NOTES_CHARS } from "../../../services/roles/editor/reply.ts";
import {
  MAX_SEARCHED_CHARS,
  MAX_SEARCHED_DOCUMENTS,
  MAX_SEARCHED_FILE_CHARS,
  MAX_SEARCHED_FILES,
} from "../../../services/roles/editor/task-texts.ts";
import { MAX_DOCUMENTS_PER_FOLDER } from "../../../services/roles/evidence/document-texts.ts";
import { MAX_JUDGED_IMAGES } from "../../../services/roles/judge/question-images.ts";
import {
  MAX_JUDGED_CHARS,
  MAX_JUDGED_FILE_CHARS,
  MAX_JUDGED_FILES,
} from "../../../services/roles/judge/question-text.ts";
import { MAX_REASON_CHARS } from "../../../services/roles/judge/reasons.ts";
import { MAX_PROMPT_BYTES } from "../../../services/roles/prompts/load.ts";
import { MAX_LESSON_CHARS } from "../../../services/roles/reflector/reply.ts";
import {
  MAX_CANDIDATE_CHARS,
  MAX_FILE_CHARS,
  MAX_FILES_SHOWN,
} from "../../../services/roles/selector/candidate-text.ts";
import { MAX_OUTPUT_BYTES, MAX_OUTPUT_DEPTH, MAX_OUTPUT_FILES } from "../../../services/roles/solver/deliverables.ts";
import {
  MAX_CRITERIA,
  MAX_HISTORY_BYTES,
  MAX_INPUT_BYTES,
  MAX_INPUT_ENTRIES,
  MAX_INPUT_NESTING,
  MAX_LIST_BYTES,
  MAX_REQUEST_BYTES,
  MAX_RUBRIC_BYTES,
  MAX_SPLIT_BYTES,
  MAX_TASK_FOLDERS,
  MAX_TASK_NESTING,
  MAX_TASKS,
  MAX_TRACKED_FILES,
} from "../../../services/tasks/limits.ts";
import { MAX_ID_BYTES } from "../../../services/tasks/list/listed-task.ts";
import { MAX_LINES_ABOVE_HEADER } from "../../../services/tasks/list/table-rows.ts";
import { MAX_YAML_LIST_PARTS } from "../../../services/tasks/list/yaml-rows.ts";
import { MAX_BLAMELESS_BYTES, MAX_WRITTEN_BYTES, MAX_WRITTEN_ENTRIES } from "../../../services/worker/folder-watch.ts";
import { MAX_SLICE_WAIT_SECONDS } from "../../../services/worker/slices.ts";

export type Limit = [constant: Record<string, number>, what: string, past?: string];

/** `past` says what happens past a limit that has no such words of its own. */
export const LIMIT_SECTIONS: { heading: string; past?: string; limits: Limit[] }[] = [
  {
    heading: "What you bring",
    past: "Refused",
    limits: [
      [{ MAX_K }, "`k`"],
      [{ MAX_SWEEP_RUNS }, "Runs in a sweep"],
      [{ MAX_CONCURRENCY }, "`concurrency`"],
      [{ MAX_TASKS }, "Tasks"],
      [{ MAX_TASK_FOLDERS }, "Folders searched for tasks"],
      [{ MAX_TASK_NESTING }, "Nesting of a task's folder"],
      [{ MAX_LIST_BYTES }, "A list of tasks"],
      [{ MAX_YAML_LIST_PARTS }, "Keys, values, marks and gaps in a YAML list"],
      [{ MAX_LINES_ABOVE_HEADER }, "Lines above a table's header"],
      [{ MAX_ID_BYTES }, "Bytes in a row's id or domain"],
      [{ MAX_PLANNED_TASKS }, "Tasks that `plan` prints", "The rest are not printed"],
      [{ MAX_REQUEST_BYTES }, "`task.md`, or a row's request"],
      [{ MAX_INPUT_BYTES }, "A task's `input/`, or each of a row's `files`"],
      [{ MAX_INPUT_ENTRIES }, "Files and folders in it"],
      [{ MAX_INPUT_NESTING }, "Nesting in it"],
      [{ MAX_SPLIT_BYTES }, "A split file"],
      [{ MAX_SETTINGS_BYTES }, "`harness2.yaml`"],
      [{ MAX_YAML_PARTS }, "Keys, values, marks and gaps in it, or in a rubric"],
      [{ MAX_DOTENV_BYTES }, "`.env`"],
      [{ MAX_PROMPT_BYTES }, "A prompt with its includes"],
      [{ MAX_RUN_NAME_BYTES }, "Bytes in a run's name"],
    ],
  },
  {
    heading: "An eval",
    limits: [
      [{ MAX_REPEATS }, "Repeats", "Refused"],
      [{ MAX_LEFT_OUT_SHARE }, "The share of tasks that are left out", "There is no verdict, and the exit code is 2"],
    ],
  },
  {
    heading: "A learning",
    limits: [
      [{ MAX_ROUNDS }, "Rounds", "Refused"],
      [{ MAX_CANDIDATES }, "Candidates in a round", "Refused"],
      [{ MAX_BATCH_TASKS }, "Tasks that one distiller reads", "They are distilled in batches, and merged"],
    ],
  },
  {
    heading: "A repository",
    limits: [
      [{ MAX_TRACKED_FILES }, "Files in a commit, with its submodules", "Refused"],
      [{ MAX_HISTORY_BYTES }, "The history of the tasks' commits, as git stores it", "Refused"],
      [{ MAX_SETUP_MINUTES }, "Minutes for `setup`", "Its tasks stop"],
      [
        { MAX_IDLE_SETUPS },
        "Results of `setup` that a worker keeps unused",
        "The oldest goes, and is made again when needed",
      ],
      [{ MAX_PATCH_FILES }, "Changed files in a patch", "The rest are left out, and named"],
      [{ MAX_PATCH_BYTES }, "Their size together", "The rest are left out, and named"],
    ],
  },
  {
    heading: "Mining",
    limits: [
      [{ MAX_MINED_COMMITS }, "Commits that are looked at, the newest first", "Older ones are not"],
      [{ MAX_FIX_FILES }, "Files that a kept commit changes, besides tests and lock files", "It is dropped"],
      [{ MAX_FIX_LINES }, "Lines that it changes in them", "It is dropped"],
      [{ MAX_BROKEN_IN_A_ROW }, "Commits in a row whose tests cannot be made to pass", "`mine` pauses"],
      [{ MAX_DESCRIBED_CHARS }, "Characters of each file that `--describe` shows", "The file is cut"],
    ],
  },
  {
    heading: "Downloads",
    past: "`setup` stops, and the next one goes on from there",
    limits: [
      [{ MAX_SETBACKS }, "Tries in a row that gain nothing"],
      [{ MAX_ASKED_WAIT_SECONDS }, "A wait that a server asks for, in seconds"],
    ],
  },
  {
    heading: "Your own harness",
    past: "Refused",
    limits: [
      [{ MAX_OWN_HARNESS_FILES }, "Its files"],
      [{ MAX_OWN_HARNESS_BYTES }, "All its files"],
      [{ MAX_PROJECT_ENTRIES }, "Files and folders of its project, outside the folders that git ignores"],
    ],
  },
  {
    heading: "What one edit may add",
    past: "The edit is rejected",
    limits: [
      [{ MAX_HARNESS_FILES }, "Files"],
      [{ MAX_FILE_BYTES }, "One file"],
      [{ MAX_HARNESS_BYTES }, "All files"],
      [{ MAX_ALWAYS_ON_CHARS }, "Characters in the four always-on texts together"],
      [{ MAX_SKILLS }, "Skills"],
      [{ MAX_SUBAGENTS }, "Subagents"],
      [{ MAX_NAME_CHARS }, "Characters in the name of either"],
      [{ MAX_DESCRIPTION_CHARS }, "Characters in its description"],
      [{ MAX_FRONT_MATTER_CHARS }, "Characters in its front matter"],
      [{ MAX_HOOKS }, "Hooks for each event"],
      [{ MAX_HOOK_SECONDS }, "A hook's timeout, in seconds"],
    ],
  },
  {
    heading: "The search for pasted answers",
    past: "The rest is not searched",
    limits: [
      [{ MAX_SEARCHED_CHARS }, "Characters of inputs and outputs"],
      [{ MAX_SEARCHED_FILES }, "Files, outputs first"],
      [{ MAX_SEARCHED_DOCUMENTS }, "Documents among them"],
      [{ MAX_SEARCHED_FILE_CHARS }, "Characters from the start of one file"],
      [{ MAX_START_CHARS }, "Characters of the starting harness, edited files first"],
    ],
  },
  {
    heading: "One call",
    limits: [
      [{ MAX_WRITTEN_BYTES }, "Written to the workspace, home and `TMPDIR` together", "The attempt fails"],
      [{ MAX_WRITTEN_ENTRIES }, "Files and folders written there", "The attempt fails"],
      [{ MAX_BLAMELESS_BYTES }, "Written there, once that is more than the disk has left", "The attempt fails"],
      [
        { MAX_IN_MEMORY_BYTES },
        "Written elsewhere in the sandbox, such as `/tmp`, which is memory",
        "The process is stopped",
      ],
      [{ MAX_PRINTED_BYTES }, "A process's stdout, or its stderr", "The process is stopped"],
      [{ MAX_REPLY_BYTES }, "A command agent's reply", "A solver's last part is kept; another role's attempt fails"],
      [{ MAX_RESPONSE_BYTES }, "One response of a provider", "The request fails"],
      [{ MAX_LOST_REQUESTS }, "Times that one request to a model is lost", "The attempt fails"],
      [{ MAX_OUTAGES }, "Attempts that meet an outage, in one launch", "The run pauses"],
      [{ MAX_PAID_OUTAGES }, "Those among them that had cost money", "The run pauses"],
      [{ MAX_INTERRUPTIONS }, "Interruptions, in one launch", "The run pauses"],
      [
        { MAX_SLICE_WAIT_SECONDS },
        "Seconds that it waits for a slice of the budget",
        "The attempt counts as interrupted",
      ],
      [
        { MAX_OUTPUT_BYTES },
        "Deliverables",
        "What does not fit is left out, with a note in the trajectory and the summary",
      ],
      [
        { MAX_OUTPUT_FILES },
        "Files among them",
        "What does not fit is left out, with a note in the trajectory and the summary",
      ],
      [
        { MAX_OUTPUT_DEPTH },
        "Nesting among them",
        "What does not fit is left out, with a note in the trajectory and the summary",
      ],
      [{ MAX_CALL_USD }, "Dollars that an agent reports for it", "The figure is passed over"],
      [{ MAX_CALL_TOKENS }, "Tokens that it reports, in or out", "The figure is passed over"],
      [{ MAX_LESSON_CHARS }, "Characters in a lesson", "The lesson is refused"],
      [{ MAX_NOTES_CHARS }, "Characters in an editor's notes", "They are cut"],
    ],
  },
  {
    heading: "The built-in solver in a project",
    limits: [
      [{ MAX_SEARCHED_ENTRIES }, "Entries that `search` visits", "The model is told to narrow the path"],
      [{ MAX_IMPORT_HOPS }, "Steps of one `@` import through others", "The import is not expanded"],
      [{ MAX_IMPORTED_FILES }, "Imported files in one conversation", "The import is not expanded"],
      [{ MAX_IMPORT_BYTES }, "One imported file", "The import is not expanded"],
      [{ MAX_STOP_REFUSALS }, "Times that hooks send an agent back to work", "Its answer stands"],
      [
        { MAX_MCP_START_SECONDS },
        "Seconds for an MCP server to start and list its tools",
        "It is left out, with a note",
      ],
      [{ MAX_MCP_TOOLS }, "Tools of all servers", "The last are left out, with a note"],
      [{ MAX_MCP_CALL_SECONDS }, "Seconds for one use of such a tool", "That use fails"],
      [{ MAX_MCP_RESULT_CHARS }, "Characters in its result", "The middle is left out"],
      [{ MAX_MCP_MESSAGE_BYTES }, "One message of a server", "The server is stopped"],
    ],
  },
  {
    heading: "What a model is shown",
    past: "Cut or left out, and the model is told",
    limits: [
      [{ MAX_OBSERVATION_CHARS }, "Characters of one observation in a trajectory"],
      [{ MAX_FILES_SHOWN }, "Files of one candidate, for the selector"],
      [{ MAX_FILE_CHARS }, "Characters of each"],
      [{ MAX_CANDIDATE_CHARS }, "Characters of all"],
      [{ MAX_JUDGED_FILES }, "Files of one output, for the judge"],
      [{ MAX_JUDGED_FILE_CHARS }, "Characters of each"],
      [{ MAX_JUDGED_CHARS }, "Characters of all"],
    ],
  },
  {
    heading: "Judging",
    past: "The task is left ungraded",
    limits: [
      [{ MAX_RUBRIC_BYTES }, "`rubric.yaml`"],
      [{ MAX_CRITERIA }, "Criteria in it"],
      [{ MAX_JUDGED_IMAGES }, "Images attached to one question", "The rest are left out"],
      [{ MAX_REASON_CHARS }, "Characters shown of a judge's reason or a check's output", "The text is cut"],
      [{ MAX_TRIED_CHECKS }, "Checks that `check` runs", "The rest are not tried"],
      [{ MAX_TRIAL_SECONDS }, "Seconds that it waits for one", "It stops waiting"],
      [
        { MAX_MEASURED_PREFIXES },
        "Groups of criteria whose prompt a dry run measures",
        "The others are estimated from their files' sizes",
      ],
    ],
  },
  {
    heading: "Documents",
    past: "The text is cut, or a note gives the cause",
    limits: [
      [{ MAX_DOCUMENT_BYTES }, "The file"],
      [{ MAX_UNPACKED_BYTES }, "The XML inside an office file"],
      [{ MAX_XML_DEPTH }, "Levels of that XML"],
      [{ MAX_MEMORY_BYTES }, "Memory to convert it"],
      [{ MAX_CONVERSION_SECONDS }, "Seconds to convert it"],
      [{ MAX_TEXT_CHARS }, "Characters of its text"],
      [{ MAX_CELLS }, "Cells of a workbook"],
      [{ MAX_COMPUTING_CELLS }, "Cells of a workbook whose formulas are computed"],
      [{ MAX_COMPUTING_SECONDS }, "Seconds to compute them"],
      [{ MAX_COMPUTING_BYTES }, "Memory to compute them"],
      [{ MAX_PAGES_SEARCHED_FOR_STRIKES }, "Pages of a PDF on which struck text is marked"],
      [{ MAX_TABLE_ROWS }, "Rows of a database table"],
      [{ MAX_IMAGE_BYTES }, "An image"],
      [{ MAX_EMBEDDED_IMAGES }, "Images taken from one document"],
      [{ MAX_DOCUMENTS_PER_FOLDER }, "Documents converted in one folder of evidence"],
    ],
  },
  {
    heading: "Archives",
    past: "Nothing is imported",
    limits: [
      [{ MAX_ARCHIVE_BYTES }, "Unpacked"],
      [{ MAX_ARCHIVE_ENTRIES }, "Entries"],
      [{ MAX_MANIFEST_BYTES }, "Its manifest"],
      [{ MAX_MESSAGE_BYTES }, "One message of its log"],
    ],
  },
];
