/** A name that no other window will make. */
export const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
