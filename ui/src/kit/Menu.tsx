import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, ChevronDown } from "lucide-react";
import { cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { Button } from "./Button";

interface MenuProps {
  trigger: ReactElement<{ title?: string }>;
  onOpen?: () => void;
  children: ReactNode;
}

export function Menu({ trigger, onOpen, children }: MenuProps) {
  const [open, setOpen] = useState(false);
  const change = (opens: boolean) => {
    setOpen(opens);
    if (opens) onOpen?.();
  };
  return (
    <Radix.Root modal={false} open={open} onOpenChange={change}>
      {/* Its tooltip would cover the menu. */}
      <Radix.Trigger asChild>{open ? cloneElement(trigger, { title: "" }) : trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="menu" align="start" sideOffset={4} collisionPadding={8}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A line sets it off from what comes before. */
export const MenuGroup = Radix.Group;

export function MenuItem({ onSelect, children }: { onSelect: () => void; children: ReactNode }) {
  // The menu returns focus to its trigger first, so that a dialog can then take it.
  return (
    <Radix.Item className="menu-item row" onSelect={() => setTimeout(onSelect, 10)}>
      {children}
    </Radix.Item>
  );
}

export interface Choice<Value extends string> {
  value: Value;
  label: string;
  description?: string;
  icon?: ReactNode;
  /** A word at the end of its line. */
  tag?: string;
}

interface PickerProps<Value extends string> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  quiet?: boolean;
  /** What the button says, if that is not the label of the choice. */
  shown?: string;
  /** Above the choices, for those that are still to come. */
  note?: ReactNode;
  onOpen?: () => void;
  onChange: (value: Value) => void;
}

export function Picker<Value extends string>(props: PickerProps<Value>) {
  const { label, value, choices, quiet, shown, note, onOpen, onChange } = props;
  const chosen = choices.find((choice) => choice.value === value);
  const current = shown ?? chosen?.label ?? value;
  return (
    <Menu
      onOpen={onOpen}
      trigger={
        <Button
          tone={quiet ? "quiet" : undefined}
          aria-label={`${label}: ${current}`}
          title={label}
        >
          {chosen?.icon}
          <span className="truncate">{current}</span>
          <ChevronDown />
        </Button>
      }
    >
      {note}
      <Radix.RadioGroup value={value} onValueChange={(next) => onChange(next as Value)}>
        {choices.map((choice) => (
          <Radix.RadioItem key={choice.value} value={choice.value} className="menu-item row">
            <span className="menu-check">{choice.value === value && <Check />}</span>
            {choice.icon}
            <div>
              {choice.label}
              {choice.description && <p className="muted small">{choice.description}</p>}
            </div>
            {choice.tag && <span className="push muted small">{choice.tag}</span>}
          </Radix.RadioItem>
        ))}
      </Radix.RadioGroup>
    </Menu>
  );
}
