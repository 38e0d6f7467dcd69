// The open note: its plan, history and selection. Changes run one after another.

import { Refusal, ask, upload } from "./api.js";
import { progress, toast } from "./notices.js";
import * as store from "./store.js";

const UNDO_STEPS = 200;
const KEPT_STEPS = 30; // of those, over a reload
const IDLE_MS = 250;

class Session extends EventTarget {
  note = null;
  page = 0;
  view = null; // as the server describes the plan; null for a blank page
  elements = []; // each with an `id` that stays the same for as long as its ink does
  selection = new Set();
  past = [];
  future = [];
  #queue = Promise.resolve();
  #waiting = 0;
  #claim = null;
  #idle;

  on(names, listener) {
    for (const name of names.split(" ")) this.addEventListener(name, listener);
  }

  emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  get plan() {
    return this.view?.plan;
  }

  get selected() {
    return this.elements.filter(({ id }) => this.selection.has(id));
  }

  element(id) {
    return this.elements.find((element) => element.id === id);
  }

  select(ids) {
    this.selection = new Set(ids);
    this.emit("select");
  }

  /** Select as a click does: with Shift or Ctrl, it adds or takes away. */
  pick(id, event) {
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    const ids = new Set(adding ? this.selection : []);
    if (id && !ids.delete(id)) ids.add(id);
    this.select(ids);
  }

  /** Run `task` after those before it, and tell the user if it is refused. */
  run(task) {
    clearTimeout(this.#idle);
    this.#waiting += 1;
    document.body.ariaBusy = true;
    this.#queue = this.#queue
      .then(task)
      .catch((error) => {
        this.emit("change"); // puts back what a gesture had moved
        if (error instanceof Refusal) return toast(error.message);
        toast("Something went wrong on this page. Reload it; your work is kept.");
        console.error(error);
      })
      .finally(() => {
        progress();
        if (--this.#waiting) return;
        document.body.ariaBusy = false;
        this.#idle = setTimeout(() => this.#anticipate().catch(() => {}), IDLE_MS);
      });
    return this.#queue;
  }

  async ask(path, fields) {
    return (await ask(this.note, `${this.page}/${path}`, { plan: this.plan, ...fields })).json();
  }

  /** Open a file, `{ name, data }`. What is open stays so until that has worked. */
  open(file, page) {
    return this.run(async () => {
      progress("Opening");
      const note = { ...file, ...(await upload(file)) };
      const known = (await store.keptNotes()).find(({ key }) => key === note.key);
      await this.#turn(note, page ?? known?.page ?? 0);
    });
  }

  turnBy(pages) {
    return this.run(() => this.#turn(this.note, this.page + pages));
  }

  close() {
    return this.run(() => this.#leave());
  }

  /** Apply an edit whose `element`, `elements` and `after` are ids. */
  edit(edit) {
    return this.run(async () => {
      const index = (id) => this.element(id)?.index ?? -1;
      const named = {
        element: edit.element && index(edit.element),
        after: edit.after && index(edit.after),
      };
      named.elements = edit.elements?.map(index);
      if (Object.values(named).flat().includes(-1))
        throw new Refusal("That element has just changed. Try again.");
      const before = new Set(this.elements.map(({ id }) => id));
      await this.#advance({ edit: { ...edit, ...named } });
      const same =
        this.elements.length === before.size && this.elements.every(({ id }) => before.has(id));
      if (same && edit.points) toast("That left the elements as they were.");
      if (edit.type === "Merge")
        this.select(this.elements.map(({ id }) => id).filter((id) => !before.has(id)));
    });
  }

  adopt(plan, name) {
    return this.run(() => this.#advance({ plan, foreign: name }));
  }

  undo() {
    return this.run(() => this.#travel(this.past, this.future));
  }

  redo() {
    return this.run(() => this.#travel(this.future, this.past));
  }

  /** The plans of all pages that have been opened, by page. */
  async plans() {
    const plans = {};
    for (const page of await store.workedPages(this.note.key))
      plans[page] = JSON.parse((await store.keptWork(this.note.key, page)).plan);
    return { ...plans, [this.page]: this.plan };
  }

  async #anticipate() {
    while (this.view && !this.#waiting) if (!(await this.ask("anticipate")).more) return;
  }

  async #turn(note, wanted) {
    const page = Math.max(0, Math.min(note.pages - 1, wanted));
    let blank = false;
    for (const [number, name] of note.stages.entries()) {
      progress(name, (number + 0.5) / note.stages.length);
      blank ||= (await (await ask(note, `${page}/stages/${number}`)).json()).blank;
    }
    // Only now, so that what another tab did in the meantime is read.
    const claim = this.#claim?.key === note.key ? this.#claim : await this.#claimed(note.key);
    const work = await store.keptWork(note.key, page);
    const view = blank
      ? null
      : await (await ask(note, `${page}/view`, { plan: work && JSON.parse(work.plan) })).json();
    if (claim.lost) return this.emit("displaced", { note, page });
    if (claim !== this.#claim) this.#claim?.release();
    this.#claim = claim;
    Object.assign(this, { note, page, past: work?.past ?? [], future: work?.future ?? [] });
    this.selection = new Set();
    this.#take(view);
    this.emit("open");
    this.emit("change");
    await this.#kept(store.keepNote(note, page));
  }

  /** One tab at a time has a note: the one that opened it last. */
  #claimed(key) {
    return new Promise((resolve) => {
      const claim = { key };
      const hold = () => new Promise((release) => resolve(Object.assign(claim, { release })));
      navigator.locks.request(key, { steal: true }, hold).catch(() => {
        claim.lost = true;
        if (this.#claim !== claim) return;
        this.#claim = null;
        this.emit("displaced", this);
      });
    });
  }

  #leave() {
    this.#claim?.release();
    this.#claim = this.note = null;
    this.#take(null);
    this.emit("open");
  }

  async #advance(fields) {
    if (!this.view) return;
    const view = await this.ask("view", fields);
    const before = JSON.stringify(this.plan);
    if (JSON.stringify(view.plan) !== before) {
      this.past = [...this.past.slice(1 - UNDO_STEPS), before];
      this.future = [];
    }
    await this.#show(view);
  }

  async #travel(from, to) {
    if (!from.length) return;
    const view = await this.ask("view", { plan: JSON.parse(from.at(-1)) });
    from.pop();
    to.push(JSON.stringify(this.plan));
    await this.#show(view);
  }

  async #show(view) {
    if (!this.#claim) return;
    this.#take(view);
    this.emit("change");
    const [past, future] = [this.past, this.future].map((plans) => plans.slice(-KEPT_STEPS));
    await this.#kept(
      store.keepWork(this.note.key, this.page, { plan: JSON.stringify(this.plan), past, future }),
    );
  }

  #kept(saving) {
    return saving.catch(() =>
      toast("This browser cannot keep your work. Export the plan before you leave."),
    );
  }

  #take(view) {
    const seen = {};
    let number = 0;
    this.view = view;
    this.elements = (view?.plan.elements ?? []).map((element, index) => {
      const { key, extent } = view.sprites[index];
      seen[key] = (seen[key] ?? 0) + 1;
      return {
        step: "own",
        ...element,
        index,
        extent,
        id: `${key}-${seen[key]}`,
        url: `/api/notes/${this.note.key}/${this.page}/sprites/${key}`,
        label: { title: "T", credit: "©" }[element.role] ?? String(++number),
        settled: index < view.settled,
        doubtful: view.doubtful[index],
      };
    });
    this.selection = new Set(this.selected.map(({ id }) => id));
  }
}

export const session = new Session();
