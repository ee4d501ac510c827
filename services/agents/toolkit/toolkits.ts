// A toolkit is what a benchmark gives its agents to work with. Each machine keeps its own, apart from any rubric.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentSettings, ToolkitName } from "../../../events/agent.ts";
import { type Environment, variable } from "../../base/environment.ts";
import { cacheFolder } from "../sandbox/private-paths.ts";

export const TOOLKITS_VARIABLE = "HARNESS2_TOOLKITS_DIR";
/** The versions that were installed. It is written last, so a folder without it is unfinished. */
export const INSTALLED_NAME = "installed.txt";

interface Toolkit {
  /** Python packages. One whose module has another name is `PACKAGE:MODULE`. */
  python: string[];
  /** Only the system can give these. */
  programs: string[];
}

const OFFICE_PYTHON = [
  "python-docx:docx",
  "python-pptx:pptx",
  "openpyxl",
  "pdfplumber",
  "pandas",
  "lxml",
  "pillow:PIL",
];
const OFFICE_PROGRAMS = ["soffice", "pandoc", "pdftotext", "tesseract"];

export const TOOLKITS: Record<ToolkitName, Toolkit> = {
  lab: {
    python: [
      ...OFFICE_PYTHON,
      ...["docxtpl", "markitdown", "defusedxml", "diff-match-patch:diff_match_patch"],
      ...["pypdf", "pypdfium2", "pdf2image", "pytesseract", "reportlab"],
    ],
    programs: [...OFFICE_PROGRAMS, "qpdf"],
  },
  jb: {
    python: [
      ...OFFICE_PYTHON,
      ...["mammoth", "xlrd", "pymupdf", "beautifulsoup4:bs4", "requests", "jupyter", "nbclient", "nbformat"],
      ...["numpy", "scipy", "statsmodels", "scikit-learn:sklearn", "matplotlib", "seaborn", "duckdb", "pyarrow"],
      ...["geopandas", "shapely", "libpysal", "esda", "trimesh"],
    ],
    programs: [...OFFICE_PROGRAMS, "sqlite3", "ogr2ogr"],
  },
};

/** Debian's and Ubuntu's, where it is not the program's own name. */
const SYSTEM_PACKAGES: Record<string, string> = {
  soffice: "libreoffice",
  pdftotext: "poppler-utils",
  tesseract: "tesseract-ocr",
  ogr2ogr: "gdal-bin",
};

export function packagesOf(name: ToolkitName): string[] {
  return TOOLKITS[name].python.map((entry) => entry.replace(/:.*/, ""));
}

export function modulesOf(name: ToolkitName): string[] {
  return TOOLKITS[name].python.map((entry) => entry.replace(/.*:/, ""));
}

export function systemInstallCommand(programs: string[]): string {
  return `sudo apt-get install ${programs.map((program) => SYSTEM_PACKAGES[program] ?? program).join(" ")}`;
}

export function toolkitFolder(name: ToolkitName, environment: Environment): string {
  return join(variable(environment, TOOLKITS_VARIABLE) ?? join(cacheFolder(environment), "toolkits"), name);
}

/** The folder of the agent's toolkit, if this machine has it. */
export function installedToolkit({ toolkit }: AgentSettings, environment: Environment): string | undefined {
  const folder = toolkit && toolkitFolder(toolkit, environment);
  return folder && existsSync(join(folder, INSTALLED_NAME)) ? folder : undefined;
}
