/** Runs a task for as long as the process lives. Runs of one task never overlap. */
export function every(interval: number, name: string, task: () => void | Promise<void>): void {
  const wait = () => setTimeout(run, interval * 1000).unref();
  async function run() {
    try {
      await task();
    } catch (error) {
      console.error(`job ${name} failed`, error);
    }
    wait();
  }
  wait();
}
