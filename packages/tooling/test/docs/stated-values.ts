import ts from 'typescript';

/** What a trailing comment says that its line gives. */
export interface Statement {
  readonly line: number;
  readonly literals: readonly string[];
  readonly isRough: boolean;
}

const LITERAL = /-?\d+(?:\.\d+)?(?:e-?\d+)?\b|\btrue\b|\bfalse\b/g;
/** Literals count up to the first other word, as in `about 1, 0`, `{ rows: 1 }` or `1, then 3`. */
const LEADING_LITERALS = new RegExp(`^(?:${LITERAL.source}|about |then |[a-zA-Z]+: |[\\s,[\\]{}])+`);

function descendants(node: ts.Node): ts.Node[] {
  const children: ts.Node[] = [];
  node.forEachChild((child) => void children.push(child));
  return children.flatMap((child) => [child, ...descendants(child)]);
}

type Edit = readonly [start: number, end: number, text: string];

/** The values of a line are what it logs, or else its expression, or else the variables that it declares. */
function reportingEdit(nodes: readonly ts.Node[], report: string): Edit | undefined {
  const log = nodes.filter(ts.isCallExpression).find((call) => call.expression.getText() === 'console.log');
  if (log) return [log.expression.getStart(), log.expression.end, report];
  const bare = nodes.find(ts.isExpressionStatement)?.expression;
  if (bare) return [bare.getStart(), bare.end, `${report}(${bare.getText()})`];
  const declaration = nodes.find(ts.isVariableStatement);
  if (!declaration) return undefined;
  const { name } = declaration.declarationList.declarations[0];
  const names = ts.isIdentifier(name)
    ? [name]
    : descendants(name)
        .filter(ts.isBindingElement)
        .map((part) => part.name);
  return [declaration.end, declaration.end, `${report}(${names.map((part) => part.getText())});`];
}

/** JavaScript for a block, which calls `reporter(line)(...values)` wherever a comment states values. */
export function withReports(code: string): { script: string; statements: Statement[] } {
  const source = ts.createSourceFile('block.ts', code, ts.ScriptTarget.Latest, true);
  const nodes = descendants(source);
  const statements: Statement[] = [];
  const edits: Edit[] = [];
  code.split('\n').forEach((text, index) => {
    const stated = LEADING_LITERALS.exec(/\S +\/\/ (.*)/.exec(text)?.[1] ?? '')?.[0] ?? '';
    const literals = stated.match(LITERAL);
    if (!literals) return;
    const ending = nodes.filter((node) => source.getLineAndCharacterOfPosition(node.end).line === index);
    const edit = reportingEdit(ending, `reporter(${index + 1})`);
    if (edit) edits.unshift(edit);
    statements.push({ line: index + 1, literals, isRough: stated.startsWith('about') });
  });
  const edited = edits.reduce((text, [start, end, by]) => text.slice(0, start) + by + text.slice(end), code);
  const compilerOptions = { target: ts.ScriptTarget.ES2022, verbatimModuleSyntax: true };
  return { script: ts.transpileModule(edited, { compilerOptions }).outputText, statements };
}

/** A decimal has to be right to its last digit, a whole number to 1e-6, and anything after "about" to 0.1. */
export function holds({ literals, isRough }: Statement, values: readonly unknown[]): boolean {
  return literals.every((literal, k) => {
    const value = values[k];
    if (typeof value !== 'number') return String(value) === literal;
    const [, decimals, exponent = '0'] = /^-?\d*(?:\.(\d+))?(?:e(.+))?/.exec(literal)!;
    const rounding = decimals ? 0.5 * 10 ** (Number(exponent) - decimals.length) : 1e-6;
    return Math.abs(value - Number(literal)) <= (isRough ? 0.1 : rounding);
  });
}
