/** The start and the end of a stream of any length, in bounded memory. */
export class Excerpt {
  #head = "";
  #tail = "";
  #length = 0;

  constructor(private readonly limits: { headChars: number; tailChars: number }) {}

  add(text: string): void {
    const room = this.limits.headChars - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    // Trimming only at twice the limit keeps a flood of small pieces linear.
    if (this.#tail.length > 2 * this.limits.tailChars) this.#tail = this.#tail.slice(-this.limits.tailChars);
  }

  get text(): string {
    const tail = this.#tail.slice(-this.limits.tailChars);
    const omitted = this.#length - this.#head.length - tail.length;
    const gap = omitted > 0 && this.#head ? `\n[${omitted} characters left out]\n` : "";
    return Buffer.from(this.#head + gap + tail).toString();
  }
}
