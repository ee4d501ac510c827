// Works out the formulas for which a file stores no result. The engine is WebAssembly, and reaches no file or network.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import { getTokens, initSync, Model, quoteName } from "@ironcalc/wasm";
import { hasCode } from "../../base/failures.ts";
import { MAX_COMPUTING_BYTES, MAX_COMPUTING_CELLS, MAX_COMPUTING_SECONDS, MEBIBYTE } from "../limits.ts";
import { unsureFunction } from "./xlsx-arrays.ts";
import { type Cell, cornersOf, keyOf, nameOf, type Sheet, type Value } from "./xlsx-cells.ts";
import { formulaWriter, identifierOf, type Workbook } from "./xlsx-formula.ts";
import { type Job, sourceFinder, sourcesFirst, spreadDoubt, waypoints } from "./xlsx-sources.ts";

const RESERVED_BYTES = MAX_COMPUTING_BYTES - 16 * MEBIBYTE;
/** A document's text must be the same on each reading. */
const CHANGING = /^(NOW|TODAY|RAND|RANDBETWEEN|RANDARRAY|CELL|INFO)$/;
/** The engine gives values only as text, and this format keeps all their digits. */
const ALL_DIGITS = "0.00000000000000E+00";
const CELL_TYPES = { number: 1, boolean: 4, error: 16 };
const ENGINE_ERRORS = new Map(
  Object.entries({
    "#CIRC!": "it refers to itself",
    "#ERROR!": "its form is not supported",
    "#N/IMPL!": "its form is not supported",
    "#NAME?": "it uses a name that is not known",
    "#SPILL!": "it gives several values, and is not saved as an array formula",
  }),
);

/** Gives each of the cells its value, or the reason why it has none. Stored results are taken as they are. */
export function compute(workbook: Workbook, unworked: Set<Cell>): void {
  const giveUp = (whyNot: string) => {
    for (const cell of unworked) cell.computed ??= { whyNot };
  };
  if (workbook.sheets.reduce((count, { cells }) => count + cells.size, 0) > MAX_COMPUTING_CELLS) {
    giveUp(`the workbook has more than ${MAX_COMPUTING_CELLS} cells`);
    return;
  }
  try {
    startEngine();
    // A time limit of its own, so that the rest of the workbook is still shown.
    runInNewContext("work()", { work: () => work(workbook, unworked) }, { timeout: MAX_COMPUTING_SECONDS * 1000 });
  } catch (error) {
    const timedOut = hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT");
    giveUp(timedOut ? `computing takes more than ${MAX_COMPUTING_SECONDS} s` : "computing this workbook failed");
  }
}

function startEngine(): void {
  const engine = initSync({
    module: readFileSync(createRequire(import.meta.url).resolve("@ironcalc/wasm/wasm_bg.wasm")),
  });
  // Each small growth of the engine's memory sets off a full garbage collection. Reserved pages cost nothing until used.
  engine.__wbindgen_free(engine.__wbindgen_malloc(RESERVED_BYTES, 1), RESERVED_BYTES, 1);
}

function work(workbook: Workbook, unworked: Set<Cell>): void {
  const { sheets } = workbook;
  const writeOut = formulaWriter(workbook);
  const jobs = sheets.flatMap((sheet) =>
    [...sheet.cells.values()]
      .filter((cell) => unworked.has(cell))
      .map((cell): Job => ({ ...writeOut(cell, sheet), sheet, cell, targets: targetsOf(cell, sheet) })),
  );
  for (const job of jobs) {
    job.whyNot ??= obstacleTo(job, workbook);
    for (const cell of job.targets) unworked.add(cell);
  }
  const sourcesOf = sourceFinder(jobs);
  const ordered = sourcesFirst(jobs, sourcesOf);
  const model = modelOf(sheets, unworked, jobs, waypoints(ordered, sourcesOf));
  model.evaluate();
  const values = new Map<Cell, Value>();
  for (const job of jobs.filter(({ whyNot }) => !whyNot)) {
    const index = sheets.indexOf(job.sheet) + 1;
    for (const cell of job.targets) values.set(cell, valueAt(model, index, cell));
    job.whyNot = faultOf(model, index, job, values.get(job.cell));
  }
  spreadDoubt(ordered, sourcesOf);
  for (const { targets, whyNot } of jobs) {
    for (const cell of targets)
      Object.assign(cell, whyNot ? { computed: { whyNot } } : { computed: true, value: values.get(cell) });
  }
}

function targetsOf(cell: Cell, { cells }: Sheet): Cell[] {
  const [, last] = cornersOf(cell.formula?.range ?? nameOf(cell));
  const targets = [cell];
  // With no column to fill, the limit on cells would never end the walk over the rows.
  if (last.column < cell.column) return targets;
  for (let row = cell.row; row <= last.row; row++) {
    for (let column = cell.column; column <= last.column; column++) {
      const target = cells.get(keyOf({ row, column })) ?? { row, column };
      if (cells.set(keyOf(target), target).size > MAX_COMPUTING_CELLS)
        throw new Error("an array formula fills too many cells");
      if (target !== cell) targets.push(target);
    }
  }
  return targets;
}

function obstacleTo({ text, functions, areas, cell }: Job, { date1904 }: Workbook): string | undefined {
  const changing = functions.find((name) => CHANGING.test(name));
  if (changing) return `${changing} changes each time`;
  const unsure = unsureFunction(text);
  if (unsure) return `${unsure} is not supported here with several values`;
  if (date1904 && functions.length > 0) return "the workbook counts dates from 1904";
  if (functions.includes("SUBTOTAL") && areas.some(({ sheet }) => sheet.hiddenRows.length > 0)) {
    return "SUBTOTAL depends on why rows are hidden";
  }
  return cell.formula?.text === "TABLE()" ? "it is a data table" : undefined;
}

/** The engine works sheet by sheet, so a sheet of our own at the front names the cells to work out `first`. */
function modelOf(sheets: Sheet[], unworked: Set<Cell>, jobs: Job[], first: Job[]): Model {
  const model = new Model("workbook", "en", "UTC", "en");
  model.pauseEvaluation();
  model.renameSheet(0, "harness2 order of formulas");
  for (const [index, { name, cells }] of sheets.entries()) {
    model.newSheet();
    model.renameSheet(index + 1, name);
    for (const cell of cells.values()) {
      if (cell.value !== undefined && !unworked.has(cell))
        model.setUserInput(index + 1, cell.row, cell.column, typed(cell.value));
    }
  }
  for (const { sheet, cell, targets, text } of jobs.filter(({ whyNot }) => !whyNot)) {
    const [index, last] = [sheets.indexOf(sheet) + 1, targets.at(-1) ?? cell];
    const { row, column, formula } = cell;
    if (formula?.range)
      model.setUserArrayFormula(index, row, column, last.column - column + 1, last.row - row + 1, `=${text}`);
    else model.setUserInput(index, row, column, `=${text}`);
  }
  for (const [turn, { sheet, cell }] of first.entries()) {
    model.setUserInput(0, turn + 1, 1, `=${quoteName(sheet.name)}!${nameOf(cell)}`);
  }
  return model;
}

/** As a person would type it. The apostrophe keeps `007` a text. */
function typed(value: Value): string {
  if (typeof value === "object") return value.error;
  return typeof value === "string" ? `'${value}` : `${value}`.toUpperCase();
}

function valueAt(model: Model, sheet: number, { row, column }: Cell): Value {
  const type = model.getCellType(sheet, row, column);
  if (type === CELL_TYPES.number)
    model.updateRangeStyle({ sheet, row, column, width: 1, height: 1 }, "num_fmt", ALL_DIGITS);
  const text = model.getFormattedCellValue(sheet, row, column);
  if (type === CELL_TYPES.number) return Number(text);
  if (type === CELL_TYPES.boolean) return text === "TRUE";
  return type === CELL_TYPES.error ? { error: text } : text;
}

/** Why a result is the engine's own, and not what Excel would show. */
function faultOf(
  model: Model,
  sheet: number,
  { cell: { row, column } }: Job,
  value: Value | undefined,
): string | undefined {
  // The engine gives back a function that it knows in capitals. IFERROR would hide the error of one that it does not.
  const tokens = getTokens(model.getCellContent(sheet, row, column).slice(1));
  const called = tokens.map((token, index) =>
    tokens[index + 1]?.token === "LeftParenthesis" ? identifierOf(token) : undefined,
  );
  const unknown = called.find((name) => name !== name?.toUpperCase());
  if (unknown) return `the function ${unknown.toUpperCase()} is not supported`;
  const shape = model.getCellArrayStructure(sheet, row, column);
  const spills = typeof shape === "object" && "DynamicAnchor" in shape && shape.DynamicAnchor.some((size) => size > 1);
  return ENGINE_ERRORS.get(spills ? "#SPILL!" : typeof value === "object" ? value.error : "");
}
