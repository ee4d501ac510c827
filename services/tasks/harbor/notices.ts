import { counted, oneLine, someOf } from "../../base/wording.ts";
import type { ContainerSettings, HarborTask } from "./harbor-task.ts";
import { hostsOf, ruleOf } from "./network.ts";

const MAX_NAMED = 3;

const some = (names: string[]) =>
  someOf(
    names.map((name) => oneLine(name)),
    MAX_NAMED,
  );

/** Where these tasks will not get what they ask for, and what they do get. */
export function harborNotices(tasks: (HarborTask & { id: string })[], { network = "closed" }: ContainerSettings) {
  const rules = ({ config }: HarborTask) =>
    [config.agent, config.verifier].map((own) => ruleOf(own, config.environment));
  const refused = (task: HarborTask) => rules(task).slice(0, { closed: 2, verifier: 1, public: 0 }[network]);
  const closed = tasks
    .filter((task) => refused(task).some((rule) => rule.network_mode === "public"))
    .map(({ id }) => id);
  const hosts = [...new Set(tasks.flatMap(rules).flatMap((rule) => hostsOf(rule, false)))];
  const sized = tasks.filter(({ config }) => config.environment.storage_mb !== undefined);
  const asking = `${counted(closed.length, "task")} (${some(closed)})`;
  return [
    closed.length > 0 &&
      (network === "closed"
        ? `The public network stays closed to ${asking} that would have it in Harbor. Most verifiers download their tools, and fail without it: --network verifier opens it to them, and --network public to the agent too.`
        : `The public network stays closed to the agent in ${asking} that would have it in Harbor; --network public opens it.`),
    hosts.length > 0 && `By their allowed_hosts, tasks may reach ${some(hosts)}.`,
    sized.length > 0 && `storage_mb is not enforced; it is set in ${counted(sized.length, "task")}.`,
  ].filter((line) => line !== false);
}
