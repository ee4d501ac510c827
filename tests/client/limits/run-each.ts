// Starts a run in each folder named, and prints how each ended. The caller caps this process's memory and time.
import { connect } from "../../../services/client/index.ts";

const endings = [];
for (const cwd of process.argv.slice(2)) {
  const ending = await connect({ cwd, environment: process.env })
    .then((client) => client.run({}).finally(() => client.close()))
    .then(
      () => "it ran",
      ({ name, message }) => `${name}: ${message}`,
    );
  endings.push(ending);
}
console.log(JSON.stringify({ endings, peakMebibytes: process.resourceUsage().maxRSS / 1024 }));
