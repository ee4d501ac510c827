#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, UserError } from "../user-error.ts";
import { EXIT } from "./exit-codes.ts";
import { buildProgram } from "./program.ts";
import { complain, outliveReaders } from "./terminal.ts";

outliveReaders();
try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode : EXIT.badInput;
  if (!(error instanceof CommanderError)) report(error);
}

/** Only a fault of the program's own comes with a stack. One from the system names its call and its path. */
function report(error: unknown): void {
  const isOwnFault = error instanceof Error && !(error instanceof UserError) && !("syscall" in error);
  for (const line of isOwnFault ? String(error.stack).split("\n") : [messageOf(error)]) complain(line);
}
