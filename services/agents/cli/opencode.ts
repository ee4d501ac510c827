import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import type { Environment } from "../../base/environment.ts";
import { EDITABLE_FOLDER } from "../call-folders.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import { type Access, type Adapter, type CliReport, type CliSetup, Count, sumOfTokens } from "./adapter.ts";
import { markdown, skillFiles } from "./native-harness.ts";
import { outputLimitOf, providerEntry, windowOf } from "./opencode-model.ts";
import { pluginSource } from "./opencode-plugin.ts";
import { AS_IF_INSTALLED, projectPluginSource, standInForPackage } from "./opencode-project.ts";
import { dataFolders, saysYes } from "./project.ts";

const FOLDER = ".config/opencode";
const INSTALLED_AT_HOME = Object.fromEntries(
  Object.entries(AS_IF_INSTALLED).map(([path, text]) => [`${FOLDER}/${path}`, text]),
);
const PROJECT_PLUGIN = "harness2-plugin.js";
const READING = { "*": "deny", read: "allow", glob: "allow", grep: "allow", list: "allow" };
/** Nothing may be left at "ask": with nobody to answer, the run would end there with exit code 0. */
const PERMISSIONS: Record<Access, object> = {
  solve: { "*": "allow", question: "deny", webfetch: "deny", websearch: "deny", external_directory: "deny" },
  edit: {
    ...READING,
    edit: { "*": "deny", [`*${EDITABLE_FOLDER}/*`]: "allow" },
    bash: { "*": "deny", [`rm ${EDITABLE_FOLDER}/*`]: "allow" },
  },
  read: READING,
};

export const opencode: Adapter = {
  program: "opencode",
  npmPackage: "opencode-ai",
  testedVersion: "1.19.5",
  signInFile: ".local/share/opencode/auth.json",
  ownFolders: [FOLDER, ".local/share/opencode"],
  needs: { program: "rg", packageName: "ripgrep" },
  reader: () => ({ read }),
  invoke(setup, { access, instructions, skills, subagents, hookRunner }) {
    const subagentFiles = subagents.map((one) => [
      `${FOLDER}/agents/${one.name}.md`,
      markdown(one, { mode: "subagent" }),
    ]);
    const configuration = {
      ...pinned(setup),
      lsp: false,
      formatter: false,
      instructions: [join(setup.call.folders.home, "instructions.md")],
      permission: PERMISSIONS[access],
    };
    return {
      args: commonArgs(setup),
      variables: variablesOf(setup, ["CLAUDE_CODE", "PROJECT_CONFIG", "EXTERNAL_SKILLS"]),
      files: {
        ...INSTALLED_AT_HOME,
        "instructions.md": instructions,
        [`${FOLDER}/opencode.json`]: JSON.stringify(configuration),
        [`${FOLDER}/plugins/harness2.js`]: pluginSource(hookRunner, windowOf(setup)),
        ...skillFiles(`${FOLDER}/skills`, skills),
        ...Object.fromEntries(subagentFiles),
      },
    };
  },
  async invokeInProject(setup) {
    const { call } = setup;
    const { workspace, home } = call.folders;
    await standInForPackage(workspace);
    const last = {
      plugin: [pathToFileURL(join(home, PROJECT_PLUGIN)).href],
      // A refused question would otherwise end the run, with exit code 0.
      experimental: { continue_loop_on_deny: true },
    };
    return {
      args: [...commonArgs(setup), ...(saysYes(call) ? ["--auto"] : [])],
      variables: { ...variablesOf(setup, []), OPENCODE_CONFIG_CONTENT: JSON.stringify(last) },
      files: {
        ...INSTALLED_AT_HOME,
        // OpenCode first installs the packages that the project names. With no registry, it would try for minutes.
        ".npmrc": "fetch-retries=0\n",
        [PROJECT_PLUGIN]: projectPluginSource({
          pinned: { ...pinned(setup), disabled_providers: [] },
          limit: windowOf(setup),
          dataFolders: dataFolders(call).map((folder) => join(workdirOf(call), folder)),
        }),
      },
    };
  },
};

/** Without a title OpenCode would spend a request on making one up. */
function commonArgs({ call, model }: CliSetup): string[] {
  return [
    ...["run", "--format", "json", "--title", "harness2", "--dir", workdirOf(call)],
    ...["--model", `${model.provider}/${model.name}`],
  ];
}

function variablesOf({ call, key }: CliSetup, alsoOff: string[]): Environment {
  // The default plugins are the ones that sign in by subscription.
  const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", ...(key ? ["DEFAULT_PLUGINS"] : []), ...alsoOff];
  return {
    ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"])),
    OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: outputLimitOf(call.settings).toString(),
  };
}

/** The settings that hold in every call, whatever a project's say. */
function pinned(setup: CliSetup): object {
  const { model } = setup;
  return {
    share: "disabled",
    snapshot: false,
    enabled_providers: [model.provider],
    // Its chores would otherwise go to a model that has no price here.
    small_model: `${model.provider}/${model.name}`,
    provider: { [model.provider]: providerEntry(setup) },
  };
}

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string(), synthetic: z.boolean().optional() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({
      tool: z.string(),
      state: z.object({
        status: z.string(),
        input: z.unknown().default({}),
        output: z.string().optional(),
        error: z.string().optional(),
        metadata: z.object({ exit: z.number().nullish() }).catch({}),
      }),
    }),
  }),
  z.object({
    type: z.literal("step_finish"),
    part: z.object({
      reason: z.string(),
      tokens: z.object({
        input: Count,
        output: Count,
        reasoning: Count,
        cache: z.object({ read: Count, write: Count }),
      }),
    }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: z.string().default("an error"),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).catch({}),
    }),
  }),
]);

function read(json: unknown, report: CliReport): Step[] {
  const event = Event.safeParse(json).data;
  switch (event?.type) {
    case undefined:
      return [];
    case "step_start":
      report.closed = false;
      return [];
    case "text":
      // OpenCode wrote it, to go on after compacting.
      if (event.part.synthetic) return [];
      report.reply = event.part.text;
      return [{ type: "text", text: event.part.text }];
    case "tool_use": {
      const { tool: name, state } = event.part;
      report.uncounted ||= name === "task";
      // A session's id is random, and would make equal behaviour look different.
      const output = (state.output ?? state.error ?? "").replace(/^<task id="ses_\w+"/, "<task");
      const failed = state.status !== "completed" || Boolean(state.metadata.exit);
      return [{ type: "tool", name, input: JSON.stringify(state.input), output, failed }];
    }
    case "step_finish": {
      const { input, output, reasoning, cache } = event.part.tokens;
      report.tokens = sumOfTokens(report.tokens, {
        input: input + cache.read + cache.write,
        output: output + reasoning,
        cacheRead: cache.read,
        cacheWrite: cache.write,
      });
      report.closed = event.part.reason === "stop";
      if (report.closed) report.fault = undefined;
      return [];
    }
    case "error":
      report.fault = { message: event.error.data.message ?? event.error.name, status: event.error.data.statusCode };
      return [];
  }
}
