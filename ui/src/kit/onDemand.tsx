import { type ComponentType, useEffect, useState } from "react";

/** A view whose code loads when it is first shown. React's `lazy` would hold it back for 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;
  return function OnDemand(props: Props) {
    const [View, setView] = useState(() => loaded);
    useEffect(() => {
      if (View) return;
      load().then(
        (view) => {
          loaded = view;
          setView(() => view);
        },
        // Thrown while rendering, it reaches the nearest boundary.
        (error) =>
          setView(() => {
            throw error;
          }),
      );
    }, [View]);
    return View ? <View {...props} /> : null;
  };
}
