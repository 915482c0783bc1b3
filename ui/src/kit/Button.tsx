import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { writeClipboard } from "../api/bridge";
import { attempt } from "./toasts";

interface ButtonProps extends ComponentProps<"button"> {
  tone?: "primary" | "danger" | "quiet";
  large?: boolean;
  icon?: LucideIcon;
}

export function Button({
  tone,
  large,
  icon: Icon,
  className = "",
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${tone ?? ""} ${large ? "large" : ""} ${className}`}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, className = "", ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      <Icon />
    </button>
  );
}

interface CopyButtonProps {
  label: string;
  /** A function, for text that has to be fetched. */
  text: string | (() => Promise<string>);
}

export function CopyButton({ label, text }: CopyButtonProps) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await writeClipboard(typeof text === "string" ? text : await text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      className="copy"
      icon={copied ? Check : Copy}
      label={label}
      onClick={() => attempt(copy())}
    />
  );
}
