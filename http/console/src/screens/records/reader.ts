import type { Api } from "../../api/client";
import { Store } from "../../api/store";
import { batched, failure, isWhole, type Outcome, type Progress, type Row, runQuery } from "../sql/query";
import { before, from, page, pageSize, positions, type Scope, select } from "./statements";

export interface Reading {
  rows: readonly Row[];
  busy: boolean;
  /** Whether there are older records to ask for. */
  more: boolean;
  progress?: Progress;
  outcome?: Outcome;
}

export const tailSize = 1000;
const tailCharacters = 30_000_000;

function bounded(rows: Row[]): Row[] {
  let characters = 0;
  return rows.slice(0, tailSize).filter((row, index) => (characters += row.value.length) < tailCharacters || index === 0);
}

/** Reads the records of one scope, newest first. It does one thing at a time: each call ends the last. */
export class Reader {
  readonly state = new Store<Reading>({ rows: [], busy: true, more: false });
  begun = false;
  private connection = new AbortController();
  private bounds: string[] = [];

  constructor(
    private readonly api: Api,
    private readonly scope: Scope,
  ) {}

  readonly stop = (): void => this.connection.abort();

  readonly newest = (): void =>
    this.run(async (signal, show) => {
      const { time } = this.scope;
      show({ more: false });
      this.bounds = time === undefined ? [] : [before(await positions(this.api, this.scope, time, signal))];
      return this.readPage([], signal, show);
    });

  readonly older = (): void => this.run((signal, show) => this.readPage(this.state.get().rows, signal, show));

  /** Shows the newest page, and follows from the very offsets at which that ends. */
  readonly tail = (): void =>
    this.run(async (signal, show) => {
      const ends = await positions(this.api, this.scope, undefined, signal);
      this.bounds = [before(ends)];
      // A rare match must not hold up the tail, which is about what comes next.
      const outcome = await this.readPage([], signal, show, { ...this.scope, patience: 2 });
      if (outcome.kind !== "end" || outcome.reason === "cancelled") return outcome;
      if (!isWhole(outcome)) show({ rows: [] });
      let arrived: Row[] = [];
      const draw = () => {
        arrived.reverse();
        if (this.scope.partition === undefined) arrived.sort((a, b) => Number(b.timestamp) - Number(a.timestamp));
        show({ rows: bounded([...arrived, ...this.state.get().rows]), progress: undefined });
        arrived = [];
      };
      const drawing = batched(draw, () => 250);
      const onRow = (row: Row) => {
        arrived.push(row);
        drawing.soon();
      };
      const ended = await runQuery(this.api, select(this.scope, [from(ends)]), { signal, live: true, onRow });
      drawing.cancel();
      draw();
      return ended;
    });

  private async readPage(earlier: readonly Row[], signal: AbortSignal, show: Show, scope = this.scope): Promise<Outcome> {
    const rows: Row[] = [];
    const outcome = await runQuery(this.api, page(scope, this.bounds, earlier.at(-1)), {
      signal,
      onRow: (row) => rows.push(row),
      onProgress: (progress) => show({ progress }),
    });
    // After a page with gaps there is no place to go on from.
    if (outcome.kind === "end") show({ rows: [...earlier, ...rows.slice(0, pageSize)], more: isWhole(outcome) && rows.length > pageSize });
    show({ progress: undefined });
    return outcome;
  }

  private run(work: (signal: AbortSignal, show: Show) => Promise<Outcome>): void {
    this.stop();
    this.begun = true;
    const connection = (this.connection = new AbortController());
    const show: Show = (changes) => {
      if (this.connection === connection) this.state.set({ ...this.state.get(), ...changes });
    };
    show({ busy: true, outcome: undefined });
    void work(connection.signal, show)
      .catch((error: unknown): Outcome => (connection.signal.aborted ? { kind: "stopped" } : failure(error)))
      .then((outcome) => show({ busy: false, outcome }));
  }
}

type Show = (changes: Partial<Reading>) => void;
