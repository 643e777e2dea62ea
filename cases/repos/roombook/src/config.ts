export interface Config {
  host: string;
  port: number;
  dataFile: string;
  chatUrl: string;
  closuresFile: string;
  maxDuration: number;
  remindBefore: number;
  keepDays: number;
}

type Env = Record<string, string | undefined>;

function whole(env: Env, name: string, fallback: number): number {
  const value = Number(env[name] ?? fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a positive whole number`);
  return value;
}

export function loadConfig(env: Env): Config {
  return {
    host: env.ROOMBOOK_HOST ?? "127.0.0.1",
    port: whole(env, "ROOMBOOK_PORT", 8080),
    dataFile: env.ROOMBOOK_DATA_FILE ?? "var/roombook.json",
    chatUrl: env.ROOMBOOK_CHAT_URL ?? "",
    closuresFile: env.ROOMBOOK_CLOSURES_FILE ?? "",
    maxDuration: whole(env, "ROOMBOOK_MAX_MINUTES", 480),
    remindBefore: whole(env, "ROOMBOOK_REMIND_MINUTES", 15),
    keepDays: whole(env, "ROOMBOOK_KEEP_DAYS", 30),
  };
}
