/** The path is the folder, or lies below it. Only their spelling counts. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Those of the paths that lie below no other. */
export function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((outer) => outer !== path && isWithin(path, outer)));
}
