#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, UserError } from "../base/user-error.ts";
import { EXIT } from "./exit-codes.ts";
import { keepHeapSmall } from "./heap.ts";
import { buildProgram } from "./program.ts";
import { complain, outliveReaders } from "./terminal.ts";

outliveReaders();
keepHeapSmall();
try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode : EXIT.badInput;
  if (!(error instanceof CommanderError)) await report(error);
}

/** Only a fault of the program's own comes with a stack. One from the system names its call and its path. */
async function report(error: unknown): Promise<void> {
  if (error instanceof Error && error.name === "NatsError") {
    return complain((await import("../store/errors.ts")).serverProblem(error));
  }
  const isOwnFault = error instanceof Error && !(error instanceof UserError) && !("syscall" in error);
  for (const line of isOwnFault ? String(error.stack).split("\n") : [messageOf(error)]) complain(line);
}
