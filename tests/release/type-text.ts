// Spells a type out by its structure, so that renaming or moving what is not exported changes nothing.
import ts from "typescript";

const indented = (text: string) => text.replaceAll("\n", "\n  ");
const block = (lines: string[]) => (lines.length === 0 ? "{}" : `{\n  ${indented(lines.join("\n"))}\n}`);
const fileOf = (symbol?: ts.Symbol) => symbol?.declarations?.[0]?.getSourceFile().fileName ?? "";

/** A short object goes on one line. */
function objectText(lines: string[]): string {
  const line = `{ ${lines.join("; ")} }`;
  return lines.length > 0 && line.length < 100 && !line.includes("\n") ? line : block(lines);
}

function isHidden(member: ts.Symbol): boolean {
  return member.name.startsWith("#") || member.getJsDocTags().some(({ name }) => name === "internal");
}

/** A type in `names` is spelled out only where it is the one asked for. */
export function typeWriter(checker: ts.TypeChecker, names: Map<ts.Type, string>) {
  const open: ts.Type[] = [];
  const write = (type: ts.Type): string => names.get(type) ?? spell(type);
  const memberType = (type: ts.Type, name: string) => checker.getTypeOfSymbol(type.getProperty(name));

  function signatureText(signature: ts.Signature): string {
    const parameters = signature.parameters.map((parameter) => {
      const node = parameter.valueDeclaration as ts.ParameterDeclaration;
      const name = `${node.dotDotDotToken ? "..." : ""}${ts.isIdentifier(node.name) ? parameter.name : "options"}`;
      return `${name}${checker.isOptionalParameter(node) ? "?" : ""}: ${write(checker.getTypeOfSymbol(parameter))}`;
    });
    return `(${parameters.join(", ")}) => ${write(signature.getReturnType())}`;
  }

  function membersOf(type: ts.Type): string[] {
    const properties = type
      .getProperties()
      .filter((member) => !isHidden(member))
      .map((member) => {
        const node = member.valueDeclaration;
        const readonly = node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Readonly ? "readonly " : "";
        const optional = member.flags & ts.SymbolFlags.Optional ? "?" : "";
        return `${readonly}${member.name}${optional}: ${write(checker.getTypeOfSymbol(member))}`;
      });
    const indexes = checker.getIndexInfosOfType(type).map((index) => `[${write(index.keyType)}]: ${write(index.type)}`);
    return [...properties.sort(), ...indexes, ...type.getCallSignatures().map(signatureText)];
  }

  function unionText({ types }: ts.UnionType): string {
    const named = [...names].filter(
      ([type]) => type.isUnion() && type.types !== types && type.types.every((part) => types.includes(part)),
    );
    const rest = types.filter((part) => !named.some(([type]) => (type as ts.UnionType).types.includes(part)));
    const parts = new Set([
      ...named.map(([, name]) => name),
      ...rest.map((part) => (part.getCallSignatures().length > 0 ? `(${write(part)})` : write(part))),
    ]);
    if (parts.has("true") && parts.delete("false")) parts.add("boolean").delete("true");
    return [...parts].sort().join(" | ");
  }

  function structureOf(type: ts.Type): string {
    if (type.isUnion()) return unionText(type);
    if (type.isIntersection() && type.types.some((part) => names.has(part))) return type.types.map(write).join(" & ");
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return checker.typeToString(type);
    if (type.getProperty("_zod")) return `zod schema of ${write(memberType(type, "_output"))}`;
    // A machine's states and context are not promised.
    if (type.symbol?.name === "StateMachine") return "XState machine";
    const isReference = (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
    const typeArguments = () =>
      isReference
        ? checker
            .getTypeArguments(type as ts.TypeReference)
            .map(write)
            .join(", ")
        : "";
    if (checker.isTupleType(type)) return `[${typeArguments()}]`;
    if (fileOf(type.symbol).includes("/node_modules/") && !type.symbol.name.startsWith("__")) {
      return `${type.symbol.name}<${typeArguments()}>`.replace(/<>$/, "");
    }
    const members = membersOf(type);
    return members.length === 1 && type.getCallSignatures().length === 1 ? members[0] : objectText(members);
  }

  function spell(type: ts.Type): string {
    if (open.includes(type)) return "(recursive)";
    open.push(type);
    const text = structureOf(type);
    open.pop();
    return text;
  }
  return { write, spell };
}
