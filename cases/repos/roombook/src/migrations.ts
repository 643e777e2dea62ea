import type { Data } from "./types.js";

/** Step n takes a file from version n to version n + 1. */
const steps: Array<(data: any) => void> = [
  (data) => {
    data.users = [];
    data.rooms = [];
    data.bookings = [];
  },
  (data) => {
    for (const room of data.rooms) room.timeZone = "Europe/London";
  },
  (data) => {
    data.outbox = [];
    for (const booking of data.bookings) booking.private = false;
  },
];

export function migrate(data: { version: number }): Data {
  if (data.version > steps.length) throw new Error("the data file is from a newer release");
  for (const step of steps.slice(data.version)) step(data);
  data.version = steps.length;
  return data as Data;
}
