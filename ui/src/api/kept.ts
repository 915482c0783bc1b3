/** The one way to keep a half-filled form or one's place through a switch and a reload. */

import { getSaved, save, savedKeys, useSaved } from "./saved";

export const getKept = <Value>(name: string) => getSaved(`kept:${name}`)?.[0] as Value | undefined;

/** `undefined` forgets it. */
export function keep(name: string, value: unknown) {
  if (value !== getKept(name)) save(`kept:${name}`, value === undefined ? undefined : [value]);
}

export const keptNames = () =>
  savedKeys().flatMap((key) => (key.startsWith("kept:") ? key.slice("kept:".length) : []));

/** Like `useState`, shared by all that use the name. Set it to `undefined` when it is done with. */
export function useKept<Value>(name: string, initial: Value) {
  const kept = useSaved(`kept:${name}`);
  const set = (value: Value | undefined) => keep(name, value);
  return [kept ? (kept[0] as Value) : initial, set] as const;
}

/** Only the fields that were changed are kept, so the others go on following `usual`. */
export function useKeptForm<Fields extends object>(name: string, usual: Fields) {
  const [changed, set] = useKept<Partial<Fields>>(name, {});
  const fields: Fields = { ...usual, ...changed };
  const change = (more: Partial<Fields>) => set({ ...getKept<Partial<Fields>>(name), ...more });
  /** The props of a text field. */
  const bind = <Name extends keyof Fields>(field: Name) => ({
    value: fields[field],
    onChange: ({ target }: { target: { value: string } }) =>
      change({ [field]: target.value } as Partial<Fields>),
  });
  return { fields, change, bind, forget: () => set(undefined) };
}
