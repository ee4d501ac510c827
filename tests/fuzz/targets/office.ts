// The converter turns any error into a note, which would hide a fault, so this calls the parsers themselves.
import { ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { docxText } from "../../../services/documents/formats/docx.ts";
import { docxImages } from "../../../services/documents/formats/docx-images.ts";
import { pptxText } from "../../../services/documents/formats/pptx.ts";
import { xlsxText } from "../../../services/documents/formats/xlsx.ts";
import { writeWithPandoc } from "../../documents/office.ts";
import { at } from "../../documents/reading.ts";
import * as documents from "../../documents/samples.ts";
import { mutateBytes, mutateText, ODD_NUMBERS, ODD_WORDS, repeated, severalTimes } from "../mutate.ts";
import type { Dice, Target } from "../target.ts";

const PARSERS = {
  ".docx": async (bytes) => [...docxImages(bytes)] && (await docxText(bytes, bytes.length % 2 === 0)),
  ".pptx": pptxText,
  ".xlsx": xlsxText,
};
const FORMULAS = ["=SUM('My data'!B:B)", "=A1*Tax", "=Stock[[#This Row],[Unit cost]]-1", '=IF(A1>2,"a"&"b",Costs)'];
const WORDS = ["A1", "XFD1048576", "A1:XFD1048576", "B2:A1", "$A$0", "SUM(", "Tax", "#REF!", "&#0;", "%1.%9", "0.0E+0"];
const MAX_FILLER_BYTES = 2_000;
/** Parts that no parser reads, or that are large and much the same throughout. */
const FILLER = /docProps|theme|slideLayout|slideMaster|Table\.xml|Props\.xml|Content_Types/;
const LEAKED = /undefined|NaN|\[object \w+\]|\[native code\]/;

const partsOf = (file: string) => ({ name: `document${extname(file)}`, parts: unzipSync(readFileSync(file)) });
const samples = [
  ...[documents.richDocx, documents.richPptx, documents.richXlsx, documents.filledXlsx].map((make) => partsOf(make())),
  partsOf(documents.workbook(documents.sheetXml(FORMULAS.map((formula) => [formula])))),
  partsOf(await writeWithPandoc(at("a.docx"), `${documents.CONTRACT}\n$$\\sum_i^n \\frac{\\sqrt{x}}{(y^2)}$$\n`)),
  partsOf(await writeWithPandoc(at("a.pptx"), `# Fees\n\n1. One\n   - Two\n\n# Table\n\n${documents.TABLE}`)),
];
/** What the samples lack. */
const ATTRIBUTES = "gridSpan rowSpan hMerge lvl r t s ref si min max idx startAt w:val w:ilvl".split(" ");
const ELEMENTS = "w:gridSpan w:gridAfter w:vMerge w:ilvl w:start w:startOverride w:sym c:ptCount".split(" ");

/** Keeps the XML well formed, for the most part, so that the change gets past the XML parser. */
function mutateXml(dice: Dice, xml: string): string {
  const value = () => dice.pick(dice.pick([ODD_NUMBERS, ODD_NUMBERS, ODD_WORDS, WORDS])).replace(/[<&"]/, "");
  const some = (pattern: RegExp) => dice.pick([...xml.matchAll(pattern)]);
  function replacing(pattern: RegExp, change: (found: string) => string): string {
    const found = some(pattern);
    return found ? xml.slice(0, found.index) + change(found[0]) + xml.slice(found.index + found[0].length) : xml;
  }
  const element = () => {
    const name = some(/(?<=<)[\w:]+/g)?.[0];
    return new RegExp(`<${name}( [^<>]*)?/>|<${name}[ >].{0,5000}?</${name}>`, "gs");
  };
  const attributeValue = /(?<=\s(?!xmlns)[\w:]+=")[^"]*/g;
  return dice.pick([
    () => replacing(attributeValue, value),
    () => replacing(attributeValue, value),
    () => replacing(attributeValue, (old) => some(attributeValue)?.[0] ?? old),
    () => replacing(/ (?!xmlns)[\w:]+="[^"]*"/g, () => ""),
    () => replacing(/<[\w:]+/g, (tag) => `${tag} ${dice.pick(ATTRIBUTES)}="${value()}"`),
    () => replacing(/<[\w:]+>/g, (tag) => `${tag}<${dice.pick(ELEMENTS)} w:val="${value()}" val="${value()}"/>`),
    () => replacing(/(?<=>)[^<>]+(?=<)/g, (text) => mutateText(dice, text, WORDS).replace(/[<&]/g, "")),
    () => replacing(element(), () => ""),
    () => replacing(element(), (found) => repeated(dice, found)),
    () => replacing(/<[^<>]+>/g, (tag) => tag + (some(element())?.[0] ?? "")),
    () => mutateText(dice, xml, WORDS),
  ])();
}

export const target: Target = {
  make(dice) {
    const { name, parts } = dice.pick(samples);
    const zipped = (files) => Buffer.from(zipSync(files, { level: 0, mtime: "2000-01-01" }));
    const read = Object.keys(parts).filter((path) => !FILLER.test(path));
    if (dice.below(10) === 0) return { name, bytes: mutateBytes(dice, zipped(parts)) };
    // A larger part has more to change.
    const paths = read.flatMap((path) =>
      Array(Math.ceil(Math.min(parts[path].length, MAX_FILLER_BYTES) / 200)).fill(path),
    );
    const changed = severalTimes(dice, parts, (files) => {
      const path = dice.pick(paths);
      return { ...files, [path]: strToU8(mutateXml(dice, strFromU8(files[path]))) };
    });
    return { name, bytes: zipped(changed) };
  },
  async check({ name, bytes }) {
    let text: string;
    try {
      text = await PARSERS[extname(name)](bytes);
    } catch (error) {
      // The parsers refuse with a plain error. What a library throws at broken input is its refusal.
      const thrower = /\n +at .*\/.*/.exec(error.stack)?.[0] ?? "";
      if (error.constructor === Error || /node_modules\/(?!\.cache)/.test(thrower)) return "refused";
      throw error;
    }
    const leaked = LEAKED.exec(text);
    ok(!leaked, `the text shows a value of the program: ${text.slice(Math.max(leaked?.index - 80, 0)).slice(0, 200)}`);
    return "read";
  },
};
