import { type ComponentProps, type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./Button";
import { Spinner } from "./indicators";
import type { Choice } from "./Menu";
import "./form.css";

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit" | "ref"> {
  onSubmit?: () => void;
}

/** Use this for every form: WebKitGTK keeps each one until the page closes, so it is left empty. */
export function Form({ onSubmit, autoFocus, ...rest }: FormProps) {
  const ref = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (autoFocus) ref.current?.querySelector("input")?.focus();
  }, [autoFocus]);
  useEffect(() => {
    const form = ref.current;
    return () => {
      if (!form?.isConnected) form?.replaceChildren();
    };
  }, []);
  return (
    <form
      ref={ref}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
      {...rest}
    />
  );
}

interface TickProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange: (checked: boolean) => void;
}

export function Tick({ children, className = "", onChange, ...rest }: TickProps) {
  return (
    <label className={`tick row ${className}`}>
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  );
}

export function TextArea({ label, ...rest }: ComponentProps<"textarea"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <span id={id}>{label}</span>
      <textarea className="input" aria-labelledby={id} rows={3} spellCheck={false} {...rest} />
    </div>
  );
}

interface ChoicesProps<Value extends string> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  onChange: (value: Value) => void;
}

/** A few choices side by side, with the description of the chosen one. */
export function Choices<Value extends string>(props: ChoicesProps<Value>) {
  const { label, value, choices, onChange } = props;
  const name = useId();
  return (
    <div className="row wrap">
      <fieldset className="choices" aria-label={label}>
        {choices.map((choice) => (
          <label key={choice.value}>
            <input
              type="radio"
              name={name}
              checked={choice.value === value}
              onChange={() => onChange(choice.value)}
            />
            {choice.label}
          </label>
        ))}
      </fieldset>
      <span className="muted small">{choices.find((c) => c.value === value)?.description}</span>
    </div>
  );
}

interface SubmitButtonsProps {
  pending?: boolean;
  disabled?: boolean;
  onCancel: () => void;
  children: ReactNode;
}

export function SubmitButtons({ pending, disabled, onCancel, children }: SubmitButtonsProps) {
  const button = useRef<HTMLButtonElement>(null);
  // It is often disabled at first, so a dialog with no field of its own has the focus itself.
  useEffect(() => {
    const timer = setTimeout(() => {
      if (document.activeElement?.matches(".dialog, body, :disabled")) button.current?.focus();
    });
    return () => clearTimeout(timer);
  }, [disabled, pending]);
  return (
    <>
      <Button onClick={() => onCancel()}>{pending ? "Hide" : "Cancel"}</Button>
      <Button ref={button} type="submit" tone="primary" disabled={pending || disabled}>
        {pending && <Spinner />}
        {children}
      </Button>
    </>
  );
}
