import * as Radix from "@radix-ui/react-dropdown-menu";
import {
  type ComponentProps,
  cloneElement,
  type KeyboardEvent,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
  useState,
} from "react";
import { createPortal } from "react-dom";

export interface Point {
  left: number;
  top: number;
}

interface MenuAtProps {
  label: string;
  at: Point;
  onClose: () => void;
  /** Called unless the chosen item has put the focus somewhere already. */
  returnFocus: () => void;
  children: ReactNode;
}

/** An open menu at a point of the window. The native window has no context menu of its own. */
export function MenuAt({ label, at, onClose, returnFocus, children }: MenuAtProps) {
  const onCloseAutoFocus = (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body) returnFocus();
  };
  // Inside a virtual list, a fixed position would count from the list's corner.
  return createPortal(
    <Radix.Root open modal={false} onOpenChange={onClose}>
      <Radix.Trigger aria-label={label} style={{ position: "fixed", ...at }} />
      <Radix.Content
        className="menu"
        align="start"
        collisionPadding={8}
        onCloseAutoFocus={onCloseAutoFocus}
        // React would pass these on to the list that the menu was opened in.
        onKeyDown={(event) => event.stopPropagation()}
        onClick={(event) => event.stopPropagation()}
      >
        {children}
      </Radix.Content>
    </Radix.Root>,
    document.body,
  );
}

export const isMenuKey = ({ key, shiftKey }: KeyboardEvent) =>
  key === "ContextMenu" || (key === "F10" && shiftKey);

interface ContextMenuProps {
  label: string;
  /** The element that has the menu. It keeps its own `onKeyDown`. */
  trigger: ReactElement<Pick<ComponentProps<"div">, "onContextMenu" | "onKeyDown">>;
  /** The same items as those of a `Menu`. They are rendered only while it is open. */
  children: ReactNode;
}

/** Opens on a right click, the menu key and Shift+F10. */
export function ContextMenu({ label, trigger, children }: ContextMenuProps) {
  const [open, setOpen] = useState<{ at: Point; from: HTMLElement }>();
  const show = (event: MouseEvent | KeyboardEvent, at: Point) => {
    event.preventDefault();
    event.stopPropagation();
    setOpen({ at, from: document.activeElement as HTMLElement });
  };
  return (
    <>
      {cloneElement(trigger, {
        onContextMenu: (event) => show(event, { left: event.clientX, top: event.clientY }),
        onKeyDown: (event) => {
          if (!isMenuKey(event)) return trigger.props.onKeyDown?.(event);
          const { left, bottom } = (event.target as Element).getBoundingClientRect();
          show(event, { left: left + 16, top: bottom });
        },
      })}
      {open && (
        <MenuAt
          label={label}
          at={open.at}
          onClose={() => setOpen(undefined)}
          returnFocus={() => open.from.focus({ preventScroll: true })}
        >
          {children}
        </MenuAt>
      )}
    </>
  );
}
