/** Any text as an SQL string. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Any text as the name of a topic, or as one step of a path. */
export function identifier(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

/** Cuts SQL into quotes, comments and single characters. A quote or comment that is not closed takes the rest. */
export function pieces(sql: string): string[] {
  return sql.match(/'[^']*'?|"[^"]*"?|`[^`]*`?|(?:--|\/\/)[^\r\n]*|\/\*.*?(?:\*\/|$)|./gsu) ?? [];
}

export function isComment(piece: string): boolean {
  return /^(--|\/\/|\/\*)/.test(piece);
}

export function isOpenQuote(piece: string): boolean {
  return /^['"`]/.test(piece) && (piece.length === 1 || !piece.endsWith(piece.charAt(0)));
}

/** The server counts characters and JavaScript UTF-16 units. This turns the first into the second. */
export function unitsIn(text: string): (characters: number | bigint) => number {
  const starts = [0];
  for (const character of text) starts.push(starts.at(-1)! + character.length);
  return (characters) => starts[Number(characters)] ?? text.length;
}
