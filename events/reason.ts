// A machine says why by a code and its values. The sentence is made when it is shown, so rewording one breaks no run.
import { z } from "zod";

export const Reason = z.looseObject({ code: z.string() });
export type Reason = z.infer<typeof Reason>;

export type Say = (reason: Reason) => string;

export interface Sentence<Shape extends z.ZodRawShape = z.ZodRawShape> {
  values: Shape;
  make(values: z.infer<z.ZodObject<Shape>>, say: Say): string;
}

/** By code. */
export type Sentences = Record<string, Sentence>;

export function sentence<Shape extends z.ZodRawShape>(values: Shape, make: Sentence<Shape>["make"]): Sentence<Shape> {
  return { values, make };
}

/** Gives the function that makes these codes' reasons, and that the compiler holds to each code's values. */
export function reasonMaker<Known extends Sentences>(_known: Known) {
  return <Code extends keyof Known & string>(
    code: Code,
    ...[values]: keyof Known[Code]["values"] extends never ? [] : [Parameters<Known[Code]["make"]>[0]]
  ): Reason => ({ code, ...(values as object) });
}

/** A code that is not known, or that lacks its values, is shown as the code. */
export function speaker(sentences: Sentences): Say {
  const schemas = new Map<string, z.ZodObject>();
  return function say(reason) {
    const { code } = reason;
    const known = Object.hasOwn(sentences, code) ? sentences[code] : undefined;
    if (!known) return code;
    const schema = schemas.get(code) ?? z.object(known.values);
    schemas.set(code, schema);
    const { data } = schema.safeParse(reason);
    return data ? known.make(data, say) : code;
  };
}

export function distinctReasons(reasons: Reason[]): Reason[] {
  return [...new Map(reasons.map((reason) => [JSON.stringify(reason), reason])).values()];
}
