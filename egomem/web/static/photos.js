// The photo of a question. The address has only its id, by which the server finds it after a reload.

const MAX_PHOTO_MB = 49;
let latest = {};

export const unreadable = (file) => new Error(`${file.name}: the file cannot be read. It may have been moved or changed. Choose it again.`);

// A copy is kept, so that its file may move.
export async function keepPhoto(file) {
  if (file.size > MAX_PHOTO_MB * 1e6) throw new Error(`${file.name}: the photo is over the limit of ${MAX_PHOTO_MB} MB. Scale it down.`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw unreadable(file);
  });
  latest = { id: crypto.getRandomValues(new BigUint64Array(1))[0].toString(36), file: new File([bytes], file.name) };
  return latest.id;
}

export const photoFields = (id) => (id ? { photo_id: id, photo: id === latest.id ? latest.file : null } : {});
