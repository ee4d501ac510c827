import { createInterface } from "node:readline";
import { refusal } from "../base/refusal.ts";
import { inert } from "./terminal.ts";

export async function agrees(command: string, question: string, action: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw refusal(command, `there is no terminal to ask on; pass --yes to ${action}`);
  process.stderr.write(`${inert(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
