import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { Callout } from "./Callout";

/** Keeps a view that has crashed from blanking the rest of the window. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  state = { error: null as Error | null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Callout problem={{ message: "This part of the window failed.", hint: error.message }}>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Callout>
    );
  }
}
