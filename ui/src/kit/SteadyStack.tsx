import { type ReactElement, useState } from "react";
import { useHeld } from "./hooks";
import { isTextField } from "./typing";

/**
 * Cards that come and go by themselves. While a field in one has the focus, none above it moves:
 * new ones go at the end, and one that has gone leaves a faded copy.
 */
export function SteadyStack({ cards }: { cards: ReactElement[] }) {
  const [focused, setFocused] = useState<{ key: string | null; field: HTMLElement }>();
  // A field that is removed loses the focus without a word.
  const typingIn = focused?.field.isConnected ? focused.key : undefined;
  const live = new Map(cards.map((card) => [card.key, card]));
  const held = useHeld(cards, typingIn !== undefined && live.has(typingIn));
  const above = held.slice(0, held.findIndex(({ key }) => key === typingIn) + 1);
  const rest = cards.filter(({ key }) => !above.some((card) => card.key === key));
  return (
    <div className="stack">
      {[...above, ...rest].map((card) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: it hears the focus of its fields
        <div
          key={card.key}
          className="steady"
          inert={!live.has(card.key)}
          onFocus={({ target }) =>
            setFocused(isTextField(target) ? { key: card.key, field: target } : undefined)
          }
          onBlur={() => setFocused(undefined)}
        >
          {live.get(card.key) ?? card}
        </div>
      ))}
    </div>
  );
}
