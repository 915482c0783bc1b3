import { ChevronDown } from "lucide-react";
import { type ComponentProps, useId } from "react";

export function TextField({ label, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="field">
      <span>{label}</span>
      <input
        className="input"
        spellCheck={false}
        autoComplete="off"
        autoCapitalize="off"
        {...rest}
      />
    </label>
  );
}

export function SelectField({ label, ...rest }: ComponentProps<"select"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <span id={id}>{label}</span>
      <div className="select">
        <select className="input" aria-labelledby={id} {...rest} />
        <ChevronDown />
      </div>
    </div>
  );
}
