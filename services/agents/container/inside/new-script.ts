/** Whether a write makes its file executable. One that had content keeps its mode, and `#![` begins a file of Rust. */
export function isNewScript(bytesBefore: number, text: string): boolean {
  return bytesBefore === 0 && /^#!(?!\[)/.test(text);
}
