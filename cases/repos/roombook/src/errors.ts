export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new HttpError(404, `no such ${what}`);
  return value;
}
