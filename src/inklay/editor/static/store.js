// What the browser keeps: each note's file, and each page's plan with its history.
// Later releases must read these records: { key, name, data, page, time } under the note's key,
// and { plan, past, future }, as plan files' JSON, under [key, page].

let database;

async function within(mode, action) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("inklay", 1);
    opening.onupgradeneeded = () => {
      opening.result.createObjectStore("notes", { keyPath: "key" });
      opening.result.createObjectStore("work");
    };
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  const transaction = (await database).transaction(["notes", "work"], mode);
  const asked = action(transaction.objectStore("notes"), transaction.objectStore("work"));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(asked.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

// Where the browser keeps nothing, there is nothing to read.
const read = (action, otherwise) => within("readonly", action).catch(() => otherwise);
const pagesOf = (key) => IDBKeyRange.bound([key, 0], [key, Infinity]);

export const keptNotes = async () =>
  (await read((notes) => notes.getAll(), [])).sort((a, b) => b.time - a.time);
export const keptWork = (key, page) => read((_, work) => work.get([key, page]));
export const workedPages = async (key) =>
  (await read((_, work) => work.getAllKeys(pagesOf(key)), [])).map(([, page]) => page);

export const keepNote = ({ key, name, data }, page) =>
  within("readwrite", (notes) => notes.put({ key, name, data, page, time: Date.now() }));
export const keepWork = (key, page, record) =>
  within("readwrite", (_, work) => work.put(record, [key, page]));
export const forget = (key) =>
  within("readwrite", (notes, work) => (notes.delete(key), work.delete(pagesOf(key))));
