// An error is handled, logged or passed on: every handler in the source uses its error, logs, or throws.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { test } from "uvu";
import * as assert from "uvu/assert";

const LOGGING = /^(logger\.\w+|logFailure|logFatal)$/;
const LISTENING = ["on", "once", "addListener", "addEventListener"];

function nodesIn(node: ts.Node): ts.Node[] {
  const nodes = [node];
  for (const each of nodes) each.forEachChild((child) => void nodes.push(child));
  return nodes;
}

/** What a call is given to handle an error with, if anything. */
function handlerIn({ expression, arguments: [first, second] }: ts.CallExpression): ts.Node | undefined {
  const method = ts.isPropertyAccessExpression(expression) ? expression.name.text : "";
  if (method === "catch") return first;
  const isListener = LISTENING.includes(method) && first && ts.isStringLiteralLike(first) && first.text === "error";
  return method === "then" || isListener ? second : undefined;
}

/** A name is followed to the nearest function of that name in its file. Any other value is taken on trust. */
function functionOf(handler: ts.Node): ts.Node | undefined {
  if (ts.isFunctionLike(handler)) return handler;
  if (!ts.isIdentifier(handler)) return undefined;
  for (let scope = handler.parent; scope; scope = scope.parent) {
    const declared = (ts.isBlock(scope) || ts.isSourceFile(scope) ? scope.statements : [])
      .flatMap((each) => (ts.isVariableStatement(each) ? each.declarationList.declarations : [each]))
      .find(({ name }) => name?.getText() === handler.text);
    const value = declared?.initializer ?? declared;
    if (value) return ts.isFunctionLike(value) ? value : undefined;
  }
}

function drops(binding: ts.BindingName | undefined, body: ts.Node): boolean {
  const names = (binding ? nodesIn(binding) : []).filter(ts.isIdentifier).map(({ text }) => text);
  const isUse = (node: ts.Node) =>
    ts.isIdentifier(node) &&
    names.includes(node.text) &&
    (node.parent.name !== node || ts.isShorthandPropertyAssignment(node.parent));
  const logs = (node: ts.Node) => ts.isCallExpression(node) && LOGGING.test(node.expression.getText());
  return !nodesIn(body).some((node) => isUse(node) || logs(node) || ts.isThrowStatement(node));
}

function dropsError(node: ts.Node): boolean {
  if (ts.isCatchClause(node)) return drops(node.variableDeclaration?.name, node.block);
  const given = ts.isCallExpression(node) && handlerIn(node);
  const handler = given && functionOf(given);
  return Boolean(handler) && drops(handler.parameters[0]?.name, handler.body);
}

function droppedIn(file: string, text: string): string[] {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  return nodesIn(source)
    .filter(dropsError)
    .map((node) => (ts.isCallExpression(node) ? node.arguments.pos : node.getStart()))
    .map((position) => `${file}:${source.getLineAndCharacterOfPosition(position).line + 1}`);
}

test("the rule tells a dropped error from one that is handled, logged or passed on", () => {
  const dropping = [
    "try { a(); } catch { b(); }",
    "try { a(); } catch (error) { return result.error; }",
    "a.catch(() => {})",
    "a.catch((_error) => false)",
    "a.then(Boolean, () => false)",
    'a.on("error", () => b.destroy())',
    'const ignore = () => {}; a.once("error", ignore)',
    "function ignore() {} function b() { a.catch(ignore); }",
  ];
  const keeping = [
    "try { a(); } catch (error) { return { error }; }",
    'try { a(); } catch { throw new Error("b"); }',
    'a.catch(() => logger.warn("b"))',
    'a.catch(logFailure("warn", "b"))',
    'a.catch(({ code }) => code === "ENOENT")',
    'a.then(() => {}).on("close", () => {})',
    "z.number().catch(0)",
  ];
  const found = [...dropping, ...keeping].filter((text) => droppedIn("a.ts", text).length > 0);
  assert.equal(found, dropping);
});

test("no handler in the source drops its error", () => {
  const dropped = ["events", "machines", "services"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => droppedIn(file, readFileSync(file, "utf8")));
  assert.ok(dropped.length === 0, `Use base/failures.ts or logFailure, or throw, at:\n${dropped.join("\n")}`);
});

test.run();
