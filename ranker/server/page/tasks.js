// Work that waits for the server. All of it can be cancelled.

import { redraw } from "./dom.js";

export const underWay = new Set();
const loads = new Set();

// Runs `work(signal, task)`, which may change the task's `label`. A cancelled task gives undefined.
export async function run(label, work, controller = new AbortController()) {
  const task = { label, controller };
  underWay.add(task);
  redraw();
  try {
    return await work(controller.signal, task);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    underWay.delete(task);
    redraw();
  }
}

export function cancelAll() {
  for (const task of underWay) task.controller.abort();
}

export function retryAll() {
  for (const load of loads) if (load.state !== "done") load.forget();
  redraw();
}

// The latest of one kind of thing that the page wants. Its `state` is idle, busy, done, failed or cancelled.
export class Load {
  #label;
  #key;
  #controller;

  constructor(label) {
    this.#label = label;
    this.forget();
    loads.add(this);
  }

  // Starts `work(signal)` unless it is what was wanted last. A reply for an earlier key is never shown.
  want(key, work) {
    if (JSON.stringify(key) === this.#key) return this;
    this.forget();
    const controller = (this.#controller = new AbortController());
    const settle = (outcome) => controller === this.#controller && Object.assign(this, outcome);
    controller.signal.onabort = () => settle({ state: "cancelled" });
    [this.#key, this.state] = [JSON.stringify(key), "busy"];
    const settling = (signal) =>
      work(signal).then(
        (value) => signal.aborted || settle({ state: "done", value }),
        (error) => signal.aborted || settle({ state: "failed", error }),
      );
    run(this.#label, settling, controller);
    return this;
  }

  forget() {
    this.#controller?.abort();
    [this.#key, this.#controller] = [];
    Object.assign(this, { state: "idle", value: undefined, error: undefined });
  }
}
