import { Check, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { Button, IconButton } from "../kit/Button";
import { type Shortcut, shortcutLabel } from "../kit/keys";
import { MenuGroup, MenuItem } from "../kit/Menu";
import { attempt } from "../kit/toasts";
import { shortcutOf } from "./actionKeys";
import { getSelection, type Selection } from "./selection";

/** Something the user can do. Listing it in `registry.tsx` gives it its key and a palette entry. */
export interface Action {
  /** The user's keys are stored by it, so it never changes. */
  id: string;
  title: string;
  icon: LucideIcon;
  shortcut?: Shortcut;
  /** For one of a set of choices: whether it is the one in force. */
  checked?(): boolean;
  /** The work to do for this selection, or nothing where the action does not apply. */
  on(selection: Selection): (() => unknown) | undefined | false;
}

export function run(action: Action, target: Selection = getSelection()) {
  const work = action.on(target);
  if (work) attempt(work());
}

export function titleWithKey(action: Action) {
  const key = shortcutOf(action);
  return key ? `${action.title} (${shortcutLabel(key)})` : action.title;
}

export function ActionKey({ action }: { action: Action }) {
  const key = useLive(useShallow(() => shortcutOf(action)));
  return (
    key && (
      <kbd className="push" aria-hidden>
        {shortcutLabel(key)}
      </kbd>
    )
  );
}

export function ActionLabel({ action }: { action: Action }) {
  return (
    <>
      <action.icon />
      {action.title}
      {action.checked?.() && <Check className="push" role="img" aria-label="In use" />}
      <ActionKey action={action} />
    </>
  );
}

export function ActionItems({ actions, target }: { actions: Action[]; target?: Selection }) {
  const offered = actions.filter((action) => action.on(target ?? getSelection()));
  if (offered.length === 0) return null;
  return (
    <MenuGroup>
      {offered.map((action) => (
        <MenuItem key={action.id} onSelect={() => run(action, target)}>
          <ActionLabel action={action} />
        </MenuItem>
      ))}
    </MenuGroup>
  );
}

type ActionButtonProps = ComponentProps<typeof Button> & { action: Action };

export function ActionButton({ action, children, ...rest }: ActionButtonProps) {
  return (
    <Button icon={action.icon} title={titleWithKey(action)} onClick={() => run(action)} {...rest}>
      {children ?? action.title}
    </Button>
  );
}

export function ActionIcon({ action, className }: { action: Action; className?: string }) {
  return (
    <IconButton
      className={className}
      icon={action.icon}
      label={action.title}
      title={titleWithKey(action)}
      onClick={() => run(action)}
    />
  );
}
