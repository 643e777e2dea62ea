import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { migrate } from "./migrations.js";
import type { Data } from "./types.js";

export class Store {
  private data: Data;

  /** Without a file, the data is kept in memory. */
  constructor(private readonly file?: string) {
    this.data = migrate(file && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { version: 0 });
  }

  read(): Readonly<Data> {
    return this.data;
  }

  /** Applies a change and saves it. If the change throws, nothing is kept. */
  update<T>(change: (draft: Data) => T): T {
    const draft = structuredClone(this.data);
    const result = change(draft);
    if (this.file) {
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileSync(`${this.file}.tmp`, JSON.stringify(draft));
      renameSync(`${this.file}.tmp`, this.file);
    }
    this.data = draft;
    return result;
  }
}
