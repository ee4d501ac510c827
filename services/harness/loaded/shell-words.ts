/** An escape, a quoted text, a variable in braces, a redirection, or any one character. */
const TOKEN = /\\[\s\S]|'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|\$\{[^{}]*\}|[<>]+&?|&>+|\$\(|[\s\S]/g;
const SEPARATOR = /^(?:[;&|()`\n]|\$\()$/;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
/** What may stand before a command's program. */
const PREFIX = /^(?:\w+=.*|[!{}]|if|then|else|elif|fi|while|until|do|done|exec|time|nice|nohup|xargs|builtin|env)$/s;

/**
 * The simple commands of a shell script, each as its words with no quotes, from the program on. Nothing is expanded.
 * It is no full parser: the lines of a here-document, for one, are taken for commands.
 */
export function commandsIn(script: string): string[][] {
  const commands: string[][] = [];
  const substituted: string[][] = [];
  let words: string[] = [];
  let word: string | undefined;
  let isComment = false;
  for (const token of `${script}\n`.match(TOKEN) ?? []) {
    isComment = isComment ? !token.includes("\n") : token === "#" && word === undefined;
    if (isComment || token === "\\\n") continue;
    const isRedirection = /^&?[<>]/.test(token);
    if (!isRedirection && !SEPARATOR.test(token) && token.trim()) {
      word = (word ?? "") + unquoted(token);
      for (const [, inner, older] of token.startsWith('"') ? token.matchAll(SUBSTITUTION) : [])
        substituted.push(...commandsIn(inner ?? older ?? ""));
      continue;
    }
    if (word !== undefined) words.push(word);
    word = undefined;
    if (isRedirection) words.push(token);
    if (!SEPARATOR.test(token)) continue;
    commands.push(words);
    words = [];
  }
  // A quote that is never closed has swallowed the last line break.
  commands.push(word === undefined ? words : [...words, word.trimEnd()]);
  return [...commands.map(fromProgram), ...substituted].filter((command) => command.length > 0);
}

/** The words of a list of arguments, of which a quoted one may hold spaces. */
export function wordsIn(text: string): string[] {
  return (text.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/s, "$2"));
}

function unquoted(token: string): string {
  if (token.startsWith("\\")) return token.slice(1);
  if (token.startsWith("'")) return token.replace(/^'|'$/g, "");
  return token.startsWith('"') ? token.replace(/^"|"$/g, "").replace(/\\(["\\$`])/g, "$1") : token;
}

function fromProgram(words: string[]): string[] {
  const isPrefix = (word: string, index: number) =>
    PREFIX.test(word) || word === "timeout" || words[index - 1] === "timeout";
  const start = words.findIndex((word, index) => !isPrefix(word, index));
  return start < 0 ? [] : words.slice(start);
}
