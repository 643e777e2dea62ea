import type { Config } from "./config.js";
import type { Store } from "./store.js";
import type { Booking } from "./types.js";

export interface App {
  config: Config;
  store: Store;
  now: () => number;
  agendas: Map<string, Booking[]>;
}

export function createApp(config: Config, store: Store, now: () => number = Date.now): App {
  return { config, store, now, agendas: new Map() };
}
