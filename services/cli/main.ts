#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, UserError } from "../base/user-error.ts";
import { EXIT } from "./exit-codes.ts";
import { keepHeapSmall, LARGE_HEAP_BYTES } from "./heap.ts";
import { logAsService, namesService } from "./logging.ts";
import { importPacked } from "./packed.ts";
import { buildProgram } from "./program.ts";
import { complain, complainOfFault, outliveReaders } from "./terminal.ts";

outliveReaders();
const isService = namesService(process.argv.slice(2));
keepHeapSmall(isService ? 0 : LARGE_HEAP_BYTES);
if (isService) {
  logAsService();
  process.on("uncaughtException", (error) => {
    complainOfFault(error);
    process.exit(EXIT.badInput);
  });
}
try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode : EXIT.badInput;
  if (!(error instanceof CommanderError)) await report(error);
}

/** A stack is shown only for a bug in harness2. A system error's message already names the call and the path. */
async function report(error: unknown): Promise<void> {
  if (error instanceof Error && error.name === "NatsError") {
    const { serverProblem } = await importPacked<typeof import("../store/errors.ts")>("../store/errors.js");
    return complain(serverProblem(error));
  }
  const isOwnFault = error instanceof Error && !(error instanceof UserError) && !("syscall" in error);
  if (isOwnFault) complainOfFault(error);
  else complain(messageOf(error));
}
