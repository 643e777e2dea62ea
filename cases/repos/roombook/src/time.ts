import type { Booking } from "./types.js";

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export type Span = Pick<Booking, "start" | "duration">;

export function endOf(span: Span): number {
  return span.start + span.duration * MINUTE;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < endOf(b) && b.start < endOf(a);
}

/** The calendar day, as YYYY-MM-DD, in the given zone. */
export function dayOf(instant: number, timeZone: string): string {
  return new Intl.DateTimeFormat("sv-SE", { timeZone }).format(instant);
}

export function clockOf(instant: number, timeZone: string): string {
  return new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" }).format(instant);
}
