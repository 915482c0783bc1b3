import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, ChevronDown } from "lucide-react";
import { cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { Button } from "./Button";

interface MenuProps {
  trigger: ReactElement<{ title?: string }>;
  children: ReactNode;
}

export function Menu({ trigger, children }: MenuProps) {
  const [open, setOpen] = useState(false);
  return (
    <Radix.Root modal={false} open={open} onOpenChange={setOpen}>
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
}

interface PickerProps<Value extends string> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  quiet?: boolean;
  onChange: (value: Value) => void;
}

export function Picker<Value extends string>(props: PickerProps<Value>) {
  const { label, value, choices, quiet, onChange } = props;
  const current = choices.find((choice) => choice.value === value)?.label ?? value;
  return (
    <Menu
      trigger={
        <Button
          tone={quiet ? "quiet" : undefined}
          aria-label={`${label}: ${current}`}
          title={label}
        >
          <span className="truncate">{current}</span>
          <ChevronDown />
        </Button>
      }
    >
      <Radix.RadioGroup value={value} onValueChange={(next) => onChange(next as Value)}>
        {choices.map((choice) => (
          <Radix.RadioItem key={choice.value} value={choice.value} className="menu-item row">
            <span className="menu-check">{choice.value === value && <Check />}</span>
            <div>
              {choice.label}
              {choice.description && <p className="muted small">{choice.description}</p>}
            </div>
          </Radix.RadioItem>
        ))}
      </Radix.RadioGroup>
    </Menu>
  );
}
