// Tasks, valid and invalid, as `writeHarborTasks` takes them.
const each = (keys: string[], values: string[]) =>
  keys.flatMap((key) => values.map((value) => key.replace("?", value)));
const quoted = (words: string) => words.split("|").map((word) => `'${word}'`);

const ANY_VALUE = [
  ...["2", "2.0", "1.5", "0", "-1", "inf", "1e3", "true", "false", "[]", "['a']", "[1]", "{}", "{a='b'}", "{a=1}"],
  ...["2026-01-01", ...quoted("|2| 2 |2.0|2.|.5|1_0|1__0|1e1|0x10|inf|two|/app|yes|No|off|t| yes")],
];
const KEYS = [
  ...["version", "schema_version", "source", "metadata", "metadata.category", "artifacts", "steps", "unknown", "task"],
  ...["agent", "agent.timeout_sec", "agent.user", "agent.allowed_hosts", "solution.env", "multi_step_reward_strategy"],
  ...["timeout_sec", "user", "env", "collect", "environment", "environment_mode"].map((key) => `verifier.${key}`),
  ...`build_timeout_sec docker_image os cpus memory memory_mb storage storage_mb gpus gpu_types tpu mcp_servers env
    skills_dir workdir healthcheck allow_internet allowed_hosts network_mode`
    .split(/\s+/)
    .map((key) => `environment.${key}`),
];
const RULES = [
  ...["", "allowed_hosts=[]", "allowed_hosts=['a.test']", "allow_internet=false", "allow_internet=true"],
  ...["allow_internet=false,allowed_hosts=[]", "network_mode='PUBLIC'"],
  ...each(
    ["network_mode=?", "network_mode=?,allowed_hosts=[]", "network_mode=?,allowed_hosts=['b.test']"],
    quoted("public|no-network|allowlist"),
  ),
  "network_mode='public',allow_internet=false",
];
const HOSTS = ` A.Test. |*.a.test|*|a.*|*.|*.10.0.0.1|10.0.0.1|10.0.0.0/8|10.0.0.1/8|2001:DB8:0::1|[2001:db8::1]|a.test:80|https://a.test|a.test/b|a_b.test|-a.test|a..test|ä.test||fe80::1%eth0`;
const PATHS = "/a|a/b/|/a/../b|/logs/artifacts/|/logs/artifacts/x|/logs|./a|a//b|a\\b|manifest.json|a/manifest.json";

/** Every key with every kind of value, and every pair of network rules. */
export const GRID = [
  ...each(
    KEYS.map((key) => `${key} = ?`),
    ANY_VALUE,
  ),
  ...RULES.flatMap((rule) => each([`environment={${rule}}\nagent={?}`, `environment={${rule}}\nverifier={?}`], RULES)),
];

const SETTINGS = [
  ...each(
    ["command", "interval_sec", "timeout_sec", "start_period_sec", "start_interval_sec", "retries"].map(
      (key) => `environment.healthcheck = {${key === "command" ? "" : "command='true',"}${key}=?}`,
    ),
    ["7", "1.5", "-1", "'7'", "'x'"],
  ),
  ...each(["agent = {network_mode='allowlist',allowed_hosts=[?]}"], quoted(HOSTS)),
  ...each(
    ["environment.memory = ?", "environment = {memory=?,memory_mb=2048}", "environment = {storage=?,storage_mb=2048}"],
    quoted("2G| 2g |2 G|1.5G|2048M|2097152K|2GB|2Gi|G|2048|1e1M|infG|-1M"),
  ),
  ...each(["environment.os = ?"], quoted("Linux|WINDOWS|mac")),
  ...each(["artifacts = [?]", "artifacts = ['/a/b', ?]", "artifacts = [{source='/z',destination=?}]"], quoted(PATHS)),
  ...each(["artifacts = [{source='/z',destination=?,exclude=['*.tmp']}]"], quoted("|.|./|out")),
  ...each(
    ["artifacts = [{source='/z',service=?}]", "verifier.collect = [{command='a',service=?,user=0,timeout_sec=9}]"],
    quoted("main| main |db||-db"),
  ),
  ...each(["task.name = ?"], quoted("a/b|a|a/b/c|.a/b|a/b..c|a_1/B-2.x|ä/b")),
  ...each(
    ["task = {name='a/b',?}"],
    ["version=''", "version=1", "authors=['A']", "authors=[{name='A'}]", "keywords='a'"],
  ),
  ...each(
    ["verifier = {environment_mode=?}", "verifier = {environment_mode=?,environment={}}"],
    quoted("shared|separate"),
  ),
  ...each(["environment.env.A = ?", "solution.env.A = ?"], quoted("$A|a${A}|${A:-b}|${A}")),
  ...["version = 1\nschema_version = '1.4'", "a = 1\na = 2", "a = ", "metadata.n = 9223372036854775807"],
  "environment.tpu = {type='v4',topology='2x2'}",
  "environment.mcp_servers = [{name='a',url='http://a.test'}]",
];

const INSTRUCTIONS = [
  ...["<!-- A CANARY -->\n# canary 2\n\n \n  Do it.\n# canary\n", "\n# canary\nDo it.", "  #Canary\r\n\r\nDo\r\nit.\r"],
  ...["<!-- canary\n-->\nDo it.", "<!-- canary --> Do it.", "# canary\n\n# canary\nDo it.", "# canary", " \n"],
];
const PREBUILT = "environment.docker_image = 'a.test/b:1'";
const IGNORED = {
  "tests/a.log": "",
  "tests/keep.log": "",
  "tests/sub/b.log": "",
  "tests/sub/c": "",
  "tests/B.LOG": "",
};
const FOLDERS = [
  ...INSTRUCTIONS.map((text) => ({ "instruction.md": text })),
  ...["instruction.md", "environment/Dockerfile", "tests/test.sh", "solution/solve.sh"].map((path) => ({
    [path]: null,
  })),
  { "task.toml": PREBUILT, "environment/Dockerfile": null },
  { "task.toml": PREBUILT, "environment/Dockerfile": null, "environment/data.csv": "" },
  { "task.toml": PREBUILT, "environment/Dockerfile": null, "environment/docker-compose.yaml": "services: {}" },
  { "task.toml": PREBUILT, "environment/data.csv": "" },
  { "task.toml": "[[steps]]\nname='a'", "steps/a/instruction.md": "Do it.", "instruction.md": null },
  { "tests/node_modules/a.js": "", "tests/.git/HEAD": "", "tests/.DS_Store": "" },
  ...["*.log\n!keep.log", "sub/", "/a.log", "sub/*\n!sub/c", "*.sh"].map((rules) => ({
    ...IGNORED,
    "tests/.harborignore": rules,
  })),
  { ...IGNORED, "tests/.harborignore": "*.log", "tests/sub/.harborignore": "!b.log\nc" },
  { ...IGNORED, ".harborignore": "*.log" },
];

export const CASES = [...SETTINGS, ...FOLDERS];
